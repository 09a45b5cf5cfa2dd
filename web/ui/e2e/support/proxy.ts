import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A balancer that takes turns over `targets`, passes paths on as they are, and weakens ETags as gzip does. */
export async function startProxy(targets: string[]) {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const forwarded = request(targets[turn++ % targets.length] ?? '', { method, headers, path }, (answer) => {
      if (answer.headers.etag?.startsWith('"')) answer.headers.etag = `W/${answer.headers.etag}`;
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.on('error', () => outgoing.destroy()).pipe(outgoing);
    });
    forwarded.on('error', () => outgoing.destroy());
    outgoing.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    stop: () => server.close().closeAllConnections(),
  };
}
