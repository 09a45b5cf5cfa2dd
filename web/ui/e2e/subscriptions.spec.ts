import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/balanced';
import { button, choose, link, submit } from './support/ui';

test.use({ nodeEnv: { CAIRN_ALLOW_OUTBOUND: '127.0.0.1' } });

test('an admin makes a subscription and a webhook, sees them lag, redelivers, rewinds and deletes', async ({
  balanced: { page, repo },
}) => {
  const received: unknown[] = [];
  let status = 410;
  const receiver = createServer((request, response) => {
    received.push(request.headers['webhook-id']);
    response.writeHead(status, { Connection: 'close' }).end();
  }).listen(0, '127.0.0.1');
  await once(receiver.unref(), 'listening');
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  const row = (text: string) => page.getByRole('listitem').filter({ hasText: text });

  await page.goto('./');
  await link(page, 'Subscriptions').click();
  await button(page, 'New subscription').click();
  await submit(page, 'Create subscription', { Name: 'builds', Topics: 'files' });
  await expect(page.getByRole('alert')).toContainText('can match no topic');
  await submit(page, 'Create subscription', { Topics: 'cairn.content.file.>' });
  await expect(row('builds')).toContainText('Up to date');
  await button(page, 'New webhook').click();
  await submit(page, 'Create webhook', { Name: 'deploy', URL: url });
  await expect(page.getByLabel('Signing secret')).toHaveValue(/^whsec_/);
  await button(page, 'Done').click();

  await repo.create({ 'rules/<b>rate.drl': 'rate 4' });
  await repo.create({ 'rules/fee.drl': 'fee 2' });
  await expect(row('builds')).toContainText('2 waiting');
  await expect(row('deploy')).toContainText('Paused');
  await expectAccessible(page);

  await link(page, 'Deliveries').click();
  await expect(row('work/rules/<b>rate.drl')).toContainText('answered 410');
  await expectAccessible(page);
  status = 204;
  await button(page, 'Retry now').click();
  await expect(row('fee.drl')).toContainText('Delivered');
  await button(row('rate.drl'), 'Redeliver').click();
  await expect(row('redelivery')).toContainText('Delivered');
  const [rate, , fee] = received;
  expect(received).toEqual([rate, rate, fee, rate]);

  await choose(page, 'Actions for deploy', 'Delete');
  await submit(page, 'Delete');
  await choose(page, 'Actions for builds', 'Rewind');
  await page.getByLabel('Go on from').selectOption('now');
  await submit(page, 'Rewind');
  await expect(row('builds')).toContainText('Up to date');
  await choose(page, 'Actions for builds', 'Rewind');
  await submit(page, 'Rewind', { Time: '2020-01-02T03:04' });
  await expect(row('builds')).toContainText('2 waiting');
  await expect(row('deploy')).toHaveCount(0);

  await choose(page, 'Tenant: default', 'Events of no tenant');
  await page.reload();
  await expect(button(page, 'New webhook')).toBeVisible();
  receiver.close();
});
