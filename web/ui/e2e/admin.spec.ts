import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { adminToken, asAdmin } from './support/api';
import { test } from './support/balanced';
import { button, choose, link, submit } from './support/ui';

test.use({ nodeEnv: { CAIRN_ALLOW_OUTBOUND: '127.0.0.1' } });

test('an empty cluster offers the sample, and a repository in the trash can be erased', async ({
  balanced: { page, b },
}) => {
  await asAdmin(b, 'DELETE', 'repos/default/work');
  await page.goto('./');
  await expect(button(page, 'Start with the sample project')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Start with the sample project').click();
  await expect(
    page.getByRole('region', { name: 'README.md' }).getByRole('heading', { level: 1 }),
  ).toBeVisible();
  await expect(link(page.getByRole('list', { name: 'Files' }), 'rules')).toBeVisible();

  for (const [address, last] of [
    ['account', 'New token'],
    ['admin/users', 'Add member'],
    ['admin/tenants/default', 'Erase for good'],
  ] as const) {
    await page.goto(address);
    await expect(button(page, last)).toBeVisible();
    await expectAccessible(page);
  }
  await button(page, 'Erase for good').click();
  await submit(page, 'Erase', { 'Type its name to confirm': 'sample' });
  await expect(page.getByRole('alert')).toContainText('Type work');
  await submit(page, 'Erase', { 'Type its name to confirm': 'work' });
  await expect(page.getByText('The trash is empty')).toBeVisible();
});

test('the nodes page shows health and lag, maintenance, and a node that dies', async ({
  balanced: { page, repo, killA },
}) => {
  await page.goto('./');
  await choose(page, 'Operate', 'Nodes');
  const nodes = page.getByRole('list', { name: 'Nodes' }).getByRole('listitem');
  await expect(nodes).toHaveText([/^aHealthy.*Search lag.*Event lag/, /^bHealthy.*Search lag.*Event lag/]);
  await expectAccessible(page);

  await button(page, 'Make read-only').click();
  await submit(page, 'Refuse changes');
  await expect(page.getByText('The cluster is read-only')).toBeVisible();
  await expect(repo.create({ a: '' })).rejects.toThrow('read_only');
  await button(page, 'Allow changes').click();
  await submit(page, 'Allow');
  await expect(button(page, 'Make read-only')).toBeVisible();

  await killA();
  await expect(nodes).toHaveText([/^aDown.*Last seen/, /^bHealthy/], { timeout: 30_000 });
  await expectAccessible(page);
});

test('a repository is imported, and an import shows progress and can be stopped', async ({
  balanced: { page, repo, b },
}) => {
  await repo.create({ 'rate.drl': 'rate' });
  await page.goto('./');
  await button(page, 'Import').click();
  await page.getByLabel('Git address').fill(`${b}git/default/work.git`);
  await expect(page.getByLabel('Repository name')).toHaveValue('work');
  await expectAccessible(page);
  await submit(page, 'Start import', {
    'Repository name': 'copy',
    'User name there': 'admin',
    'Password or token': adminToken,
  });
  await link(page, 'copy').click();
  await expect(link(page, 'rate.drl')).toBeVisible();

  const silent = createServer(() => undefined).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  try {
    await link(page, 'Cairn home').click();
    await button(page, 'Import').click();
    await submit(page, 'Start import', {
      'Git address': `http://127.0.0.1:${(silent.address() as AddressInfo).port}/slow.git`,
    });
    await expect(page.getByRole('progressbar', { name: 'Importing slow' })).toBeVisible();
    await page.reload();
    await button(page, 'Stop import').click();
    await submit(page, 'Stop');
    await expect(page.getByRole('alert')).toContainText('slow was not imported');
    await button(page, 'Dismiss').click();
    await expect(page.getByRole('alert')).toBeHidden();
  } finally {
    silent.close().closeAllConnections();
  }
});

test('an admin recovers a deleted branch', async ({ balanced: { page, repo } }) => {
  await repo.create({ 'a.txt': 'a' });
  await repo.call('POST', 'branches', { name: 'idea' });
  await repo.call('POST', 'commits?ref=idea', { changes: [{ op: 'put', path: 'b.txt', content: 'b' }] });
  await repo.call('DELETE', 'branches/idea');
  await page.goto(repo.page());
  await choose(page, 'Branch: main', 'Recover a branch');
  await link(page, 'idea').click();
  await expect(link(page, 'b.txt')).toBeVisible();
  await page.getByRole('button', { name: /^Branch: / }).click();
  await button(page, 'New branch').click();
  await submit(page, 'Create branch', { 'Branch name': 'idea' });
  await expect(button(page, 'Branch: idea')).toBeVisible();
  expect(repo.text('b.txt', 'idea')).toBe('b');
});

test('the addresses under Clone or connect work', async ({ repo, ben }) => {
  await repo.create({ 'a.txt': 'on main' });
  await repo.call('POST', 'branches', { name: 'fix/1' });
  await repo.call('POST', 'commits?ref=fix/1', {
    changes: [{ op: 'put', path: 'b.txt', content: 'on the branch' }],
  });
  await ben.goto(`${repo.page()}?ref=fix/1`);
  await button(ben, 'Clone or connect').click();
  await expectAccessible(ben);
  const address = (label: string) => ben.getByLabel(label, { exact: true }).inputValue();
  const Authorization = `Basic ${btoa(`admin:${adminToken}`)}`;

  const branches = execFileSync('git', [
    '-c',
    `http.extraHeader=Authorization: ${Authorization}`,
    'ls-remote',
    await address('Git'),
  ]);
  expect(branches.toString()).toContain('refs/heads/fix/1');
  const file = await fetch(`${await address('WebDAV')}b.txt`, { headers: { Authorization } });
  expect(await file.text()).toBe('on the branch');
  expect(await address('Command line')).toBe(`cairn login --user ben ${new URL(ben.url()).origin}`);
});
