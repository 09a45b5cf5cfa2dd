import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, password } from './support/api';
import { test } from './support/fixtures';
import { button, choose, link, openFile, submit } from './support/ui';

test('a protected branch leads to a proposal, which warns those who open the file', async ({
  repo,
  nodes,
  browse,
  ana,
  ben,
}) => {
  await repo.create({ 'rate.txt': 'rate 4\n' });
  await openFile(ana, repo.page('rate.txt'));
  await asAdmin(nodes.a, 'POST', 'users', { name: 'keeper', password });
  await asAdmin(nodes.a, 'PUT', 'tenants/default/members/keeper', { role: 'admin' });
  const admin = await browse(nodes.b);
  await expect(await admin.request.post('api/v1/session', { data: { name: 'keeper', password } })).toBeOK();
  await admin.goto(repo.page());
  await choose(admin, 'Branch: main', 'Protected branches');
  await button(admin, 'Protect a branch').click();
  await admin.getByRole('group', { name: 'Who may merge' }).getByLabel('ben').check();
  await expectAccessible(admin);
  await submit(admin, 'Protect');
  await expect(admin.getByText('Save directly: Nobody · Merge: All editors, ben · 1 approval')).toBeVisible();

  await expect(ana.getByText('main is protected.')).toBeVisible();
  await ana.keyboard.type('base ');
  await expect(ana.getByRole('button', { name: /^Save/ })).toBeHidden();
  await ana.keyboard.press('Control+s');
  await submit(ana, 'Propose it', { Title: 'Name the rate' });
  await expect(ana.getByText('0 of 1 approval')).toBeVisible();

  await ben.goto(repo.page('rate.txt'));
  await expect(ben.getByText('Changed on proposal-1, for Name the rate.')).toBeVisible();
  await expectAccessible(ben);
  await choose(ben, 'More actions', 'Upload new version');
  await submit(ben, 'Create branch', { 'Branch name': 'fees' });
  await expect(button(ben, 'Branch: fees')).toBeVisible();
  await expect(ben.getByText('is protected')).toBeHidden();
  await link(ben, 'Name the rate').click();
  await button(ben, 'Approve').click();
  await submit(ben, 'Send the approval');
  await expect(ana.getByText('1 of 1 approval. It can be merged.')).toBeVisible();
});

test('a release is made, downloaded and deleted', async ({ repo, ana }) => {
  await repo.create({ 'rate.txt': 'rate 4\n' });
  await ana.goto(repo.page());
  await link(ana, 'Releases').click();
  await button(ana, 'New release').click();
  await submit(ana, 'Create release', {
    Name: '2027/v1#é',
    'What is new? (optional)': 'The <b>first</b> rates',
  });
  await expect(ana.getByText('The <b>first</b> rates')).toBeVisible();
  expect(repo.text('rate.txt', 'refs/tags/2027/v1#é')).toBe('rate 4\n');
  await expectAccessible(ana);

  const download = ana.waitForEvent('download');
  await link(ana, 'Download 2027/v1#é as a ZIP').click();
  expect((await download).suggestedFilename()).toMatch(/-2027-v1#é\.zip$/);
  await button(ana, 'Actions for 2027/v1#é').click();
  await expect(link(ana, 'History').last()).toBeVisible();
  await expect(button(ana, 'Delete')).toBeHidden();
  await repo.call('PUT', 'roles/users/ana', { role: 'admin' });
  await ana.reload();
  await choose(ana, 'Actions for 2027/v1#é', 'Delete');
  await submit(ana, 'Delete');
  await expect(ana.getByText('No releases yet')).toBeVisible();
});
