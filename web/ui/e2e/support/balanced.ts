import { expect, type Page } from '@playwright/test';
import { adminToken, asAdmin, password, TestRepo } from './api';
import { Cluster } from './cluster';
import { test as base } from './fixtures';
import { startProxy } from './proxy';

interface Balanced {
  /** The operator `olga`, whose requests go to both nodes in turn. */
  page: Page;
  repo: TestRepo;
  /** The address of node b, which stays up. */
  b: string;
  /** Kills node a, which the balancer then drops. */
  killA: () => Promise<void>;
  /** Has node a hang, and the balancer not notice. */
  hangA: () => void;
}

/** Adds `balanced`: two nodes of the test's own behind a balancer, so that one can be killed. */
export const test = base.extend<{ balanced: Balanced; nodeEnv: Record<string, string> }>({
  nodeEnv: [{}, { option: true }],
  balanced: async ({ browse, nodeEnv }, use) => {
    const cluster = new Cluster();
    const targets: string[] = [];
    const proxy = await startProxy(targets);
    try {
      const a = await cluster.start('a', { ...nodeEnv, CAIRN_ADMIN_TOKEN: adminToken });
      const b = (await cluster.start('b', nodeEnv)).url;
      targets.push(a.url, b);
      await asAdmin(b, 'POST', 'users', { name: 'olga', password });
      await asAdmin(b, 'PATCH', 'users/olga', { operator: true });
      await asAdmin(b, 'POST', 'repos/default', { name: 'work' });

      const page = await browse(`http://127.0.0.1:${proxy.port}/`);
      await expect(await page.request.post('api/v1/session', { data: { name: 'olga', password } })).toBeOK();
      const killA = async () => {
        await a.kill();
        targets.shift();
      };
      await use({ page, repo: new TestRepo(b, cluster.gitDir, 'work'), b, killA, hangA: a.hang });
    } finally {
      proxy.stop();
      await cluster.stop();
    }
  },
});
