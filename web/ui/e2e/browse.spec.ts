import { expect } from '@playwright/test';
import { test } from './support/fixtures';
import { button, choose, editor, expectEditable, link, openFile, save, search, submit } from './support/ui';

test('odd names are reachable from the listing and by their address', async ({ repo, ana }) => {
  const names = ['a%m.txt', 'a%3Ab', 'a:b', 'a+b', 'a b', 'a#b', 'a?b'];
  await repo.create(
    Object.fromEntries([...names, 'dir./a.txt', 'dir /a.txt'].map((path) => [path, `[${path}]`])),
  );
  await ana.goto(repo.page());
  for (const name of names) {
    await link(ana, name).click();
    await ana.reload();
    await expect(editor(ana)).toHaveText(`[${name}]`);
    await link(ana, repo.name).click();
  }
  for (const folder of ['dir.', 'dir ']) {
    await link(ana, folder.trim()).click();
    await link(ana, 'a.txt').click();
    await editor(ana).press('End');
    await ana.keyboard.type('!');
    await save(ana);
    expect(repo.text(`${folder}/a.txt`)).toBe(`[${folder}/a.txt]!`);
    await link(ana, repo.name).click();
  }
});

test('odd branch names work, and a save stays on its branch', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'a' });
  await openFile(ana, repo.page('a.txt'));
  for (const branch of ['feature/1', '期日', 'fix#1']) {
    await choose(ana, 'Branch: main', 'New branch');
    await submit(ana, 'Create branch', { 'Branch name': branch });
    await expect(button(ana, `Branch: ${branch}`)).toBeVisible();
    await editor(ana).press('x');
    await save(ana);
    expect([repo.text('a.txt', branch), repo.text('a.txt')]).toEqual(['xa', 'a']);
    await link(ana, 'History').click();
    await expect(button(ana, 'Changes')).toHaveCount(2);
    await link(ana, 'Back to the file').click();
    await choose(ana, `Branch: ${branch}`, 'main');
  }
  await choose(ana, 'Branch: main', 'fix#1');
  await choose(ana, 'Branch: fix#1', 'Delete this branch');
  await submit(ana, 'Delete');
  await expect(button(ana, 'Branch: main')).toBeVisible();
  expect(repo.git('branch', '--list', 'fix*').toString()).toBe('');
});

test('an empty repository fills up live on another node', async ({ repo, ana, ben }) => {
  for (const page of [ana, ben]) {
    await page.goto(repo.page());
    await expect(page.getByText('This repository is empty')).toBeVisible();
  }
  await button(ana, 'New folder').click();
  await submit(ana, 'Create', { 'Folder name': 'docs' });
  await expect(ana.getByText('This folder is empty')).toBeVisible();
  await link(ben, 'docs').click();

  const upload = async (content: string) => {
    await button(ana, 'Upload').click();
    await ana
      .getByRole('dialog')
      .getByLabel('Files', { exact: true })
      .setInputFiles({ name: 'a#1.txt', mimeType: 'text/plain', buffer: Buffer.from(content) });
    await submit(ana, 'Upload');
  };
  await upload('first');
  await expect(link(ben, 'a#1.txt')).toBeVisible();
  await expect(ana.getByRole('dialog')).toBeHidden();
  await upload('second');
  await expect(ana.getByRole('alert')).toContainText('already exists');
  await ana.getByLabel('Replace files').check();
  await submit(ana, 'Upload');
  await expect(ben.getByText('6 bytes')).toBeVisible();

  await choose(ben, 'Actions for a#1.txt', 'Delete');
  await submit(ben, 'Delete');
  await expect(link(ana, 'a#1.txt')).toBeHidden();
});

test('a long folder comes in pages', async ({ repo, ana }) => {
  await repo.create(Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [`f${1000 + i}`, 'x'])));
  await ana.goto(repo.page());
  await expect(ana.locator('.row')).toHaveCount(1000);
  await ana.getByText('Show more').click();
  await expect(ana.locator('.row')).toHaveCount(1001);
  await expect(ana.getByText('Show more')).toBeHidden();
});

test('history crosses a rename, and shows and restores a version', async ({ repo, ana }) => {
  await repo.create({ 'old.txt': 'first\n' });
  await repo.change({ op: 'move', from: 'old.txt', path: 'new.txt' });
  await repo.change({ op: 'put', path: 'new.txt', content: 'second\n', if_match: '*' });
  await ana.goto(repo.page('new.txt'));
  await link(ana, 'History').click();

  await button(ana, 'Changes').first().click();
  await expect(ana.locator('del')).toHaveText('first');
  await expect(ana.locator('ins')).toHaveText('second');

  await link(ana, 'View').nth(2).click();
  await expect(editor(ana)).toHaveText('first');
  await expectEditable(ana, false);
  await ana.goBack();

  await button(ana, 'Restore').last().click();
  await submit(ana, 'Restore');
  await expectEditable(ana);
  expect([repo.paths(), repo.text('new.txt')]).toEqual([['new.txt'], 'first\n']);
});

test('a deleted file is restored from its history', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'back', 'b.txt': '' });
  await openFile(ana, repo.page('a.txt'));
  await choose(ana, 'More actions', 'Delete');
  await submit(ana, 'Delete');
  await expect(link(ana, 'b.txt')).toBeVisible();
  await ana.goBack();
  await link(ana, 'Look in its history').click();
  await button(ana, 'Restore').click();
  await submit(ana, 'Restore');
  await expect(editor(ana)).toHaveText('back');
});

test('markup in a name or in content stays text', async ({ repo, ana }) => {
  const name = '<img src=x>.txt';
  await repo.create({ [name]: '<b>wombat</b> &amp; <mark>' });
  await ana.goto(repo.page());
  await expect(link(ana, name)).toBeVisible();
  await search(ana, 'wombat');
  await expect(link(ana, name)).toBeVisible();
  await expect(ana.locator('pre')).toContainText('<b>wombat</b> &amp; <mark>');
  await expect(ana.locator('main').locator('img, b')).toHaveCount(0);
});

test('a folder is restored as a whole', async ({ repo, ana }) => {
  await repo.create({ 'docs/a.txt': 'a', 'other.txt': '' });
  await repo.change({ op: 'move', from: 'docs/a.txt', path: 'docs/b.txt' });
  await ana.goto(repo.page('docs'));
  await link(ana, 'History').click();
  await button(ana, 'Restore').click();
  await submit(ana, 'Restore');
  await expect(link(ana, 'a.txt')).toBeVisible();
  expect(repo.paths()).toEqual(['docs/a.txt', 'other.txt']);
});
