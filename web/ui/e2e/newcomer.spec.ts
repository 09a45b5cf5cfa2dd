import { expect } from '@playwright/test';
import { password } from './support/api';
import { Cluster } from './support/cluster';
import { test as base } from './support/fixtures';
import { startProxy } from './support/proxy';
import { button, choose, editor, link, openFile, save, signIn, submit } from './support/ui';

const test = base.extend<{ cluster: Cluster }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  cluster: async ({}, use) => {
    const cluster = new Cluster();
    await use(cluster);
    await cluster.stop();
  },
});

const welcomeLink = /http\S+\/welcome#\S+/;

test('from the printed link to two people editing, behind a balancer at a sub-path', async ({
  cluster,
  browse,
}) => {
  const targets: string[] = [];
  const proxy = await startProxy(targets);
  try {
    const url = `http://cairn.test:${proxy.port}/assets/`;
    const first = await cluster.start('a', { CAIRN_PUBLIC_URL: url });
    targets.push(first.url, (await cluster.start('b', { CAIRN_PUBLIC_URL: url })).url);

    const admin = await browse(url);
    await admin.goto(welcomeLink.exec(first.output())?.[0] ?? 'no-link-was-printed');
    expect(await admin.evaluate(() => isSecureContext)).toBe(false);
    await submit(admin, 'Set password', { 'New password': password });

    await choose(admin, 'Operate', 'Users');
    await button(admin, 'Add user').click();
    await submit(admin, 'Create user', { 'User name': 'ben' });
    const invitation = await admin.getByLabel('Link', { exact: true }).inputValue();
    await button(admin, 'Done').click();

    await link(admin, 'Cairn home').click();
    await button(admin, 'New repository').click();
    await submit(admin, 'Create repository', { 'Repository name': 'loans' });
    await button(admin, 'New file').click();
    await submit(admin, 'Create', { 'File name': 'rules/rate.drl' });
    await expect(editor(admin)).toBeFocused();
    await admin.keyboard.press('Control+s');
    await expect(admin).toHaveURL(`${url}ui/default/loans/rules/rate.drl`);

    const ben = await browse(url);
    await ben.goto(invitation);
    await submit(ben, 'Set password', { 'New password': password });
    await expect(link(ben, 'loans')).toBeVisible();
    await openFile(ben, admin.url());
    for (const word of ['rule', ' two']) {
      await ben.keyboard.type(word);
      await expect(admin.getByText('Locked by ben')).toBeVisible();
      await save(ben);
    }
    await expect(editor(admin)).toHaveText('rule two');

    await ben.goto(invitation);
    await expect(ben.getByRole('alert')).toContainText('already used');
  } finally {
    proxy.stop();
  }
});

test('an operator manages users, tokens and the trash', async ({ cluster, browse }) => {
  const node = await cluster.start('a');
  await expect.poll(node.output).toMatch(welcomeLink);
  const admin = await browse(node.url);
  await admin.goto(welcomeLink.exec(node.output())?.[0] ?? '');
  await submit(admin, 'Set password', { 'New password': password });

  await button(admin, 'New repository').click();
  await submit(admin, 'Create repository', { 'Repository name': 'draft' });
  await link(admin, 'default').click();
  await choose(admin, 'Actions for draft', 'Rename');
  await submit(admin, 'Rename', { 'New name': 'loans' });
  await choose(admin, 'Actions for loans', 'Delete');
  await submit(admin, 'Delete');
  await expect(admin.getByText('No repositories yet')).toBeVisible();
  await link(admin, 'Manage').click();
  await button(admin, 'Restore').click();
  await submit(admin, 'Restore');
  await expect(admin.getByText('This repository is empty')).toBeVisible();

  await choose(admin, 'Operate', 'Users');
  await button(admin, 'Add user').click();
  await submit(admin, 'Create user', { 'User name': 'cleo', Password: password });
  await expect(button(admin, 'Membership of cleo')).toBeVisible();

  const cleo = await browse(node.url);
  await cleo.goto('account');
  await signIn(cleo, 'cleo', 'wrong password');
  await expect(cleo.getByRole('alert')).toBeVisible();
  await signIn(cleo, 'cleo');
  await submit(cleo, 'Save profile', { 'Full name': 'Cleo Diaz' });
  await expect(cleo.getByText('Your profile is saved')).toBeVisible();
  await submit(cleo, 'Change password', { 'Current password': password, 'New password': 'another secret' });
  await expect(cleo.getByText('Your password is changed')).toBeVisible();

  await button(cleo, 'New token').click();
  await submit(cleo, 'Create token', { 'Token name': 'build' });
  const headers = { Authorization: `Bearer ${await cleo.getByLabel('Token', { exact: true }).inputValue()}` };
  const tokenStatus = async () => (await fetch(`${node.url}api/v1/repos/default`, { headers })).status;
  await button(cleo, 'Done').click();
  expect(await tokenStatus()).toBe(200);
  await choose(admin, 'Membership of cleo', 'Remove');
  await submit(admin, 'Remove');
  await expect.poll(tokenStatus).toBe(404);
  await button(cleo, 'Revoke').click();
  await submit(cleo, 'Revoke');
  await expect.poll(tokenStatus).toBe(401);

  await choose(cleo, 'Account of cleo', 'Sign out');
  await signIn(cleo, 'cleo', 'another secret');
  await expect(cleo.getByText('not a member of any tenant')).toBeVisible();
  await choose(admin, 'Actions for cleo', 'Disable');
  await submit(admin, 'Disable');
  await expect(admin.getByText('Disabled', { exact: true })).toBeVisible();
  await cleo.reload();
  await expect(button(cleo, 'Sign in')).toBeVisible();
});

test('the first page is under 150 KB and has no editor in it', async ({ repo, ana }) => {
  await repo.create({ 'README.md': '# Rules' });
  await ana.goto(repo.page());
  await expect(ana.getByRole('heading', { name: 'Rules' })).toBeVisible();
  const loaded = await ana.evaluate(() =>
    performance
      .getEntries()
      .filter((entry) => entry instanceof PerformanceResourceTiming)
      .map(({ name, encodedBodySize }) => ({ name, encodedBodySize })),
  );
  expect(loaded.map(({ name }) => name).join()).not.toContain('codemirror');
  expect(loaded.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)).toBeLessThan(150_000);
});
