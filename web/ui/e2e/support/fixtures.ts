import {
  test as base,
  type BrowserContext,
  type ConsoleMessage,
  type Cookie,
  expect,
  type Page,
} from '@playwright/test';
import { adminToken, asAdmin, password, TestRepo } from './api';
import { Cluster } from './cluster';

const roles = { ana: 'editor', ben: 'editor', vera: 'viewer' };

interface Nodes {
  a: string;
  b: string;
  gitDir: string;
}

interface TestFixtures {
  repo: TestRepo;
  /** Opens a new browser, signed in as `user` if one is given, whose relative addresses lead to `url`. */
  browse: (url: string, user?: keyof typeof roles) => Promise<Page>;
  /** An editor on node a. */
  ana: Page;
  /** An editor on node b. */
  ben: Page;
}

const sessions = new Map<string, Cookie[]>();
let repos = 0;

async function signIn(context: BrowserContext, name: string): Promise<void> {
  const known = sessions.get(name);
  if (known) return context.addCookies(known);
  await expect(await context.request.post('api/v1/session', { data: { name, password } })).toBeOK();
  sessions.set(name, await context.cookies());
}

export const isPolicyViolation = (message: ConsoleMessage) =>
  message.text().includes('Content Security Policy');

export const test = base.extend<TestFixtures, { nodes: Nodes }>({
  nodes: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const cluster = new Cluster();
      try {
        const a = (await cluster.start('a', { CAIRN_ADMIN_TOKEN: adminToken })).url;
        const b = (await cluster.start('b')).url;
        for (const [name, role] of Object.entries(roles)) {
          await asAdmin(a, 'POST', 'users', { name, password, email: `${name}@example.com` });
          await asAdmin(a, 'PUT', `tenants/default/members/${name}`, { role });
        }
        await use({ a, b, gitDir: cluster.gitDir });
      } finally {
        await cluster.stop();
      }
    },
    { scope: 'worker' },
  ],

  repo: async ({ nodes }, use) => {
    const name = `repo${++repos}`;
    await asAdmin(nodes.a, 'POST', 'repos/default', { name });
    await use(new TestRepo(nodes.a, nodes.gitDir, name));
  },

  browse: async ({ browser }, use) => {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async (baseURL, user) => {
      const context = await browser.newContext({ baseURL });
      contexts.push(context);
      context.on('weberror', (error) => faults.push(String(error.error())));
      context.on('console', (message) => {
        if (isPolicyViolation(message)) faults.push(message.text());
      });
      if (user) await signIn(context, user);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(faults).toEqual([]);
  },

  ana: async ({ browse, nodes }, use) => use(await browse(nodes.a, 'ana')),
  ben: async ({ browse, nodes }, use) => use(await browse(nodes.b, 'ben')),
});
