import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Hub, type Tab } from './hub';

async function start({ refusals = 0, gone = new Set<string>() } = {}) {
  const streams = new Set<ServerResponse>();
  let requests = 0;
  const server = createServer((request, response) => {
    if (requests++ < refusals) {
      response.writeHead(503).end();
      return;
    }
    streams.add(response.on('close', () => streams.delete(response)));
    for (const name of new URLSearchParams(request.url?.split('?')[1]).getAll('repo')) {
      const [tenant, repo] = name.split('/');
      response.write(
        `event: ${gone.has(name) ? 'gone' : 'ready'}\ndata: ${JSON.stringify({ tenant, repo })}\n\n`,
      );
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());

  const hub = new Hub(`http://127.0.0.1:${(server.address() as AddressInfo).port}/events`);
  const openTab = (repo: string) => {
    const heard: string[] = [];
    const tab: Tab = ({ signal }) => heard.push(signal.kind === 'event' ? signal.event.topic : signal.kind);
    const close = () => hub.watch(tab, []);
    hub.watch(tab, [repo]);
    onTestFinished(close);
    return { heard, close };
  };
  return { streams, openTab, requests: () => requests };
}

test('tabs share one connection, and each hears only its own repository', async () => {
  const { streams, openTab, requests } = await start();
  const [a, b] = [openTab('t/a'), openTab('t/b')];
  await expect.poll(() => [a.heard, b.heard, streams.size]).toEqual([['ready'], ['ready'], 1]);

  const before = requests();
  const late = openTab('t/a');
  for (const stream of streams) stream.write('data: {"tenant":"t","repo":"a","topic":"saved"}\n\n');
  await expect.poll(() => late.heard).toEqual(['ready', 'saved']);
  expect([a.heard, b.heard, requests()]).toEqual([['ready', 'saved'], ['ready'], before]);

  for (const tab of [a, b, late]) tab.close();
  await expect.poll(() => streams.size).toBe(0);
});

test('the connection comes back after an HTTP error and after a break', async () => {
  const { streams, openTab } = await start({ refusals: 1 });
  const { heard } = openTab('t/a');
  await expect.poll(() => heard, { timeout: 4000 }).toEqual(['ready']);
  for (const stream of streams) stream.destroy();
  await expect.poll(() => heard, { timeout: 4000 }).toEqual(['ready', 'ready']);
});

test('a repository that comes back is followed again, and until then the others are left alone', async () => {
  const gone = new Set(['t/b']);
  const { openTab, requests } = await start({ gone });
  const [a, b] = [openTab('t/a'), openTab('t/b')];
  await expect.poll(() => [a.heard, b.heard]).toEqual([['ready'], ['gone']]);
  const before = requests();
  await expect.poll(requests, { timeout: 10_000 }).toBeGreaterThan(before);
  gone.clear();
  await expect
    .poll(() => [a.heard, b.heard], { timeout: 15_000 })
    .toEqual([
      ['ready', 'ready'],
      ['gone', 'ready'],
    ]);
}, 30_000);
