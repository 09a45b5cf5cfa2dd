import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { adminToken } from './api';
import { Cluster } from './cluster';

/** Runs the cells eu and us, of two nodes each, on a real NATS server. `adminToken` holds in both. */
export async function startCells(env: Record<string, string> = {}) {
  const store = mkdtempSync(join(tmpdir(), 'cairn-nats-'));
  const broker = spawn('go', ['run', './cmd/internal/testnats/serve', store], {
    cwd: join(import.meta.dirname, '../../../..'),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(broker, 'exit');
  const clusters: Cluster[] = [];
  const stop = async () => {
    await Promise.all(clusters.map((cluster) => cluster.stop()));
    broker.stdin.end();
    await ended;
    rmSync(store, { recursive: true });
  };
  try {
    const [address] = (await once(createInterface(broker.stdout), 'line')) as [string];
    const cell = (name: string) => {
      const cluster = new Cluster();
      clusters.push(cluster);
      const settings = {
        ...env,
        CAIRN_CELL: name,
        CAIRN_NATS_URL: address,
        CAIRN_ADMIN_TOKEN: adminToken,
        CAIRN_CELL_SECRET: 'what-the-cells-of-these-tests-share',
      };
      return Promise.all([cluster.start('a', settings), cluster.start('b', settings)]);
    };
    const [eu, us] = await Promise.all([cell('eu'), cell('us')]);
    return { eu, us, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
