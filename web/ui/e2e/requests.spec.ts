import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import type { TestRepo } from './support/api';
import { test } from './support/fixtures';
import { button, choose, editor, link, openFile, submit } from './support/ui';

const standing = (page: Page) => page.getByRole('region', { name: 'Standing' });

function save(repo: TestRepo, branch: string, files: Record<string, string | Buffer | null>) {
  const changes = Object.entries(files).map(([path, content]) =>
    content === null
      ? { op: 'delete', path }
      : { op: 'put', path, if_match: '*', content_base64: Buffer.from(content).toString('base64') },
  );
  return repo.call('POST', `commits?ref=${encodeURIComponent(branch)}`, { message: 'Edit', changes });
}

async function openRequest(repo: TestRepo, page: Page) {
  await repo.create({ 'rate.txt': 'rate 4\n' });
  await repo.call('POST', 'branches', { name: 'work', from: 'main' });
  await save(repo, 'work', { 'rate.txt': 'rate 4\nterm 12\n' });
  await repo.call('POST', 'requests', { title: 'Term', source: 'work', target: 'main' });
  await page.goto(`${repo.page()}?view=requests&id=1&tab=files`);
}

test('a proposal from the editor is reviewed, changed, merged and reverted', async ({ repo, ana, ben }) => {
  await repo.create({ 'rate.txt': 'rate 4\r\nterm 12\r\n' });
  await openFile(ana, repo.page('rate.txt'));
  await ana.keyboard.type('base ');
  await button(ana, 'Propose').click();
  await ana.getByLabel('ben').check();
  await submit(ana, 'Propose it', { Title: 'Name the <b>base</b> rate' });
  await expect(ana.locator('.text-diff .added')).toContainText('base rate 4');
  expect(repo.text('rate.txt')).toBe('rate 4\r\nterm 12\r\n');
  await expect.poll(() => repo.locks()).toEqual([]);
  await expect.poll(() => repo.call('GET', 'drafts')).toEqual({ drafts: [] });

  await ben.goto('reviews');
  await link(ben.getByRole('region', { name: 'Waiting for you' }), 'Name the <b>base</b> rate').click();
  await link(ben, 'Changed files').click();
  await button(ben, 'Comment on line 2').click();
  await submit(ben, 'Comment', { 'Write a comment': 'Is this in months?' });
  await expect(ana.locator('.text-diff')).toContainText('Is this in months?');
  await button(ben, 'Approve').click();
  await submit(ben, 'Send the approval');
  await expect(standing(ana)).toContainText('ben approved');
  await expectAccessible(ben);

  await ana.locator('.requests header').getByRole('link').first().click();
  await link(ana.getByRole('list', { name: 'Files' }), 'rate.txt').click();
  await expect(editor(ana)).toBeFocused();
  await ana.keyboard.press('Control+End');
  await ana.keyboard.type('in months');
  await ana.keyboard.press('Control+s');
  await expect(ben.locator('.text-diff .added').last()).toContainText('in months');
  await expect(standing(ben)).toContainText('no longer counts');
  await expect(button(ben, 'Merge')).toBeHidden();

  await button(ben, 'Show the changes').first().click();
  await button(ben, 'Merge').click();
  await ben.getByLabel('Squash').check();
  await submit(ben, 'Merge now');
  await expect(ben.getByText('ben merged this into main')).toBeVisible();
  expect(repo.text('rate.txt')).toBe('base rate 4\r\nterm 12\r\nin months');
  await expect(ben.locator('.text-diff')).toContainText('base rate 4');

  await button(ben, 'Revert').click();
  await submit(ben, 'Revert it');
  await expect(link(ben, 'reverted it')).toBeVisible();
  expect(repo.text('rate.txt')).toBe('rate 4\r\nterm 12\r\n');
});

test('a comment that is being typed stays on its line through a save and a reload', async ({ repo, ben }) => {
  await openRequest(repo, ben);
  await button(ben, 'Comment on line 2').click();
  await ben.keyboard.type('In');
  await ben.reload();
  await ben.getByLabel('Write a comment').press('End');

  await save(repo, 'work', { 'rate.txt': 'fee 1\nrate 4\nterm 12\n' });
  await expect(ben.getByText('More was saved to this request')).toBeVisible();
  await ben.keyboard.type(' months?');
  await ben.keyboard.press('Control+Enter');
  await expect(ben.locator('.text-diff')).toContainText('fee 1');
  await link(ben, 'Discussion (1)').click();
  await expect(ben.getByRole('listitem').filter({ hasText: 'In months?' })).toContainText('term 12');
});

test('an unsent comment keeps its line after the user has asked for newer changes', async ({ repo, ben }) => {
  await openRequest(repo, ben);
  await button(ben, 'Comment on line 2').click();
  await ben.keyboard.type('In months?');
  await save(repo, 'work', { 'rate.txt': 'fee 1\nrate 4\nterm 12\n' });
  await ben.getByRole('status').getByRole('button', { name: 'Show the changes' }).click();
  await expect(ben.locator('.text-diff')).toContainText('fee 1');
  await ben.reload();
  await expect(ben.locator('.thread')).toContainText(/rate.txt, line 2, as it was before.*term 12/);
  await button(ben, 'Comment').click();
  await expect(ben.locator('.text-diff tr')).toHaveText([/fee 1/, /rate 4/, /term 12/, /In months/]);
});

test('comments on lines show where the lines do not', async ({ repo, ben }) => {
  const rows = Array.from({ length: 20 }, (_, at) => `row ${at},${at}\n`).join('');
  await repo.create({ 'old.csv': rows });
  await repo.call('POST', 'branches', { name: 'work', from: 'main' });
  const move = { op: 'move', from: 'old.csv', path: 'rates.csv' };
  await repo.call('POST', 'commits?ref=work', { message: 'Rename', changes: [move] });
  await save(repo, 'work', { 'rates.csv': `${rows}last,20\n` });
  await repo.call('POST', 'requests', { title: 'Rates', source: 'work', target: 'main' });
  for (const line of [1, 21])
    await repo.call('POST', 'requests/1/comments', { path: 'rates.csv', line, text: `About ${line}.` });
  await ben.goto(`${repo.page()}?view=requests&id=1&tab=files`);

  const file = ben.getByRole('region', { name: 'rates.csv' });
  const comments = file.getByRole('listitem');
  await expect(file).toContainText('old.csv → rates.csv');
  await expect(comments).toHaveText([/line 1 .*row 0,0.*About 1\./, /line 21 .*last,20.*About 21\./]);
  await button(ben, 'Text').click();
  await expect(file.locator('.text-diff').getByRole('listitem')).toHaveText([/About 21\./]);
  await expect(comments).toHaveText([/About 1\./, /About 21\./]);
});

test('a comment shows at once, though a save has come and another is still being typed', async ({
  repo,
  ben,
}) => {
  await openRequest(repo, ben);
  await repo.call('POST', 'requests/1/comments', { path: 'rate.txt', line: 1, text: 'Why 4?' });
  await expect(ben.getByText('Why 4?')).toBeVisible();
  await button(ben, 'Comment on line 1').click();
  await ben.keyboard.type('Not finished');
  await button(ben, 'Comment on line 2').click();
  await ben.keyboard.type('In months?');
  await save(repo, 'work', { 'rate.txt': 'fee 1\nrate 4\nterm 12\n' });
  await expect(ben.getByText('More was saved to this request')).toBeVisible();
  await ben.keyboard.press('Control+Enter');
  await expect(ben.getByRole('list', { name: 'Comments' }).first()).toContainText(/term 12.*In months/);
  await expect(ben.locator('.text-diff tr')).toHaveText([/rate 4/, /Why 4/, /term 12/]);
  await expect(ben.getByLabel('Write a comment')).toHaveValue('Not finished');
});

test('a branch is proposed, closed, reopened, and its conflicts are resolved', async ({ repo, ana }) => {
  const lines = (a: string, b: string) => `${a}\r\n1\r\n2\r\n3\r\n4\r\n${b}\r\n`;
  const binary = (byte: number) => Buffer.from([0, byte]);
  await repo.create({ 'a.txt': lines('x', 'y'), 'b.bin': binary(1), 'c.txt': 'c' });
  await repo.call('POST', 'branches', { name: 'fix#1/期日', from: 'main' });
  await save(repo, 'fix#1/期日', { 'a.txt': lines('x2', 'y2'), 'b.bin': binary(2), 'c.txt': null });
  await save(repo, 'main', { 'a.txt': lines('x3', 'y3'), 'b.bin': binary(3), 'c.txt': 'c3' });

  await ana.goto(`${repo.page()}?ref=${encodeURIComponent('fix#1/期日')}`);
  await button(ana, 'Propose this branch').click();
  await expect(ana.getByLabel('The changes on')).toHaveValue('fix#1/期日');
  await submit(ana, 'Propose', { Title: 'New dates' });
  await choose(ana, 'Actions for this request', 'Close without merging');
  await submit(ana, 'Close the request');
  await button(ana, 'Reopen').click();
  await expect(button(ana, 'Merge')).toBeDisabled();

  await button(ana, 'Resolve conflicts').click();
  const file = (name: string) => ana.getByRole('region', { name });
  await file('a.txt').getByLabel('Keep the text on main').first().check();
  await file('a.txt').getByLabel('Write these lines myself').last().check();
  await ana.getByLabel('Your lines').fill('y2\ny3 é');
  await file('a.txt').getByLabel('Keep the proposed text').last().check();
  await file('a.txt').getByLabel('Write these lines myself').last().check();
  await file('b.bin').getByLabel('Keep the file as proposed').check();
  await file('c.txt').getByLabel('Have no such file, as proposed').check();
  await expectAccessible(ana);
  await submit(ana, 'Save my choices');

  await button(ana, 'Merge').click();
  await submit(ana, 'Merge now');
  await expect(ana.getByText('ana merged this into main')).toBeVisible();
  expect(repo.paths()).toEqual(['a.txt', 'b.bin']);
  expect(repo.text('a.txt')).toBe(lines('x3', 'y2\r\ny3 é'));
  expect(repo.git('cat-file', 'blob', 'main:b.bin')).toEqual(binary(2));

  await link(ana, 'All change requests').click();
  await link(ana, 'Merged').click();
  await expect(link(ana, 'New dates')).toBeVisible();
});
