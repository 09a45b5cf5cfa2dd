import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { button, delay, editor, expectEditable, link, openFile, save } from './support/ui';

const tabs = (page: Page) => page.getByRole('navigation', { name: 'Open files' }).getByRole('link');
const openInTree = async (page: Page, name: string) => {
  await page.getByRole('treeitem', { name }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
  await expect(editor(page)).toBeFocused();
};

test('tabs keep their text, undo and lock, and ask before they close', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' });
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('1');
  await openInTree(ana, 'b.txt');
  await ana.keyboard.type('2');
  await expect.poll(() => repo.locks()).toEqual(['ana a.txt', 'ana b.txt']);
  await expectAccessible(ana);

  await link(ana, 'a.txt (tab, unsaved)').click();
  await expect(editor(ana)).toHaveText('1a');
  await ana.keyboard.press('Control+z');
  await expect.poll(() => repo.locks()).toEqual(['ana b.txt']);

  await button(ana, 'Close b.txt').click();
  await button(ana.getByRole('dialog'), 'Save').click();
  await expect(tabs(ana)).toHaveText(['a.txt']);
  expect(repo.text('b.txt')).toBe('2b');

  await openInTree(ana, 'c.txt');
  await ana.keyboard.type('3');
  await expect(ana.getByText('Draft kept')).toBeVisible();
  await link(ana, 'a.txt (tab)').click();
  await expect(editor(ana)).not.toHaveText('3c');
  await expectEditable(ana);
  await repo.change({ op: 'move', from: 'a.txt', path: 'z.txt' });
  await expect(ana).toHaveURL(/z\.txt$/);
  await ana.reload();
  await expect(link(ana, 'c.txt (tab, unsaved)')).toBeVisible();
  await button(ana, 'Close z.txt').click();
  await expect(editor(ana)).toHaveText('3c');
  await button(ana, 'Close c.txt').click();
  await button(ana, 'Discard').click();
  await expect(link(ana, 'z.txt')).toBeVisible();
  await expect(ana.getByText('Your drafts')).toBeHidden();
});

test('a file that is moved while the editor loads is not taken for a new one', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'a' });
  await ana.route(/assets\/Editor-.*\.js$/, async (route) => {
    await repo.change({ op: 'move', from: 'a.txt', path: 'z.txt' });
    await route.continue();
  });
  await ana.goto(repo.page('a.txt'));
  await expect(ana).toHaveURL(repo.page('z.txt'));
  await expect(editor(ana)).toHaveText('a');
});

test('what loads late takes the keyboard from neither a menu nor the editor', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'a', 'b.txt': 'b' });
  await ana.goto(repo.page('a.txt'));
  await button(ana, 'Edit the description').click();
  const text = await delay(ana, 'GET', /\/files\/b\.txt/);
  await ana.getByRole('treeitem', { name: 'b.txt' }).click();
  await text.reached();
  await button(ana, 'Branch: main').click();
  await text.release();
  await expect(editor(ana)).toHaveText('b');
  await expect(button(ana, 'New branch')).toBeVisible();

  const notes = await delay(ana, 'GET', /\/notes\//);
  await openInTree(ana, 'a.txt');
  await ana.keyboard.type('1');
  await notes.release();
  await expect(ana.getByLabel('What is this for?')).toBeVisible();
  await ana.keyboard.type('2');
  await expect(editor(ana)).toHaveText('12a');
});

test('the tab of a file that was deleted meanwhile goes', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' });
  await openFile(ana, repo.page('a.txt'));
  await openInTree(ana, 'b.txt');
  await link(ana, repo.name).click();
  await repo.change({ op: 'delete', path: 'a.txt' });
  await expect(link(ana, 'a.txt')).toBeHidden();
  await openInTree(ana, 'c.txt');
  await expect(tabs(ana)).toHaveText(['b.txt', 'c.txt']);
});

test('a rule is highlighted, replaced in, and saved with a message, by keyboard alone', async ({
  repo,
  ana,
}) => {
  const rule = 'rule "Rate" // cheap\n  no-loop\nwhen\n  $l : Loan(rate > 4, rate < 9)\nthen\nend\n';
  await repo.create({ 'rate.drl': rule });
  await openFile(ana, repo.page('rate.drl'));
  await expect(ana.locator('.tok-keyword')).toHaveText(['rule', 'when', 'then', 'end']);
  await expect(ana.locator('.tok-comment')).toHaveText('// cheap');

  await ana.keyboard.press('Control+f');
  await ana.keyboard.type('rate >');
  await ana.keyboard.press('Control+h');
  await ana.keyboard.type('cost >');
  await expectAccessible(ana);
  await button(ana, 'Replace all').press('Enter');
  await ana.keyboard.press('Escape');
  await expect(editor(ana)).toBeFocused();

  await ana.keyboard.press('Shift+Tab');
  await expect(button(ana, 'Save')).toBeFocused();
  await ana.keyboard.press('Shift+Tab');
  await expect(button(ana, 'Propose')).toBeFocused();
  await ana.keyboard.press('Shift+Tab');
  await ana.keyboard.type('Compare the cost\n');
  await expect(ana.getByText('Saved', { exact: true })).toBeVisible();
  expect(repo.text('rate.drl')).toBe(rule.replace('rate >', 'cost >'));
  expect(repo.git('log', '-1', '--format=%s').toString()).toBe('Compare the cost\n');
});

test('a new file exists only once it is saved, and has a draft until then', async ({ repo, ana }) => {
  await openFile(ana, `${repo.page('notes/new.txt')}?view=new`);
  await ana.keyboard.type('first');
  await expect(ana.getByText('Draft kept')).toBeVisible();
  await ana.goto(repo.page());
  await link(ana, 'notes/new.txt').click();
  await expect(editor(ana)).toHaveText('first');
  await save(ana);
  await expect(ana).toHaveURL(/notes\/new\.txt\?ref=main$/);
  expect([repo.text('notes/new.txt'), repo.git('rev-list', '--count', 'main').toString()]).toEqual([
    'first',
    '1\n',
  ]);
});

test('of two who create one path, the second is shown both texts', async ({ repo, ana }) => {
  await repo.create({ 'other.txt': '' });
  await openFile(ana, `${repo.page('new.txt')}?view=new`);
  await ana.keyboard.type('mine');
  await expect(ana.getByText('you hold the lock')).toBeVisible();
  await repo.call('DELETE', 'locks/new.txt?force=true');
  await repo.create({ 'new.txt': 'theirs' });
  await button(ana, 'Resolve conflicts').click();
  await ana.getByLabel('Keep both').check();
  await button(ana, 'Merge and edit').click();
  await save(ana);
  expect(repo.text('new.txt')).toBe('mine\ntheirs');
});

test('a link opens a 5 MB file at a line, and a line number makes such a link', async ({
  repo,
  ana,
  nodes,
}) => {
  const text = Array.from({ length: 100_000 }, (_, at) => `line ${at + 1}`.padEnd(52, '.')).join('\n');
  await ana.request.put(`${nodes.a}api/v1/repos/default/${repo.name}/files/big.txt`, { data: text });
  await ana.addInitScript(() => {
    let most = 0;
    new MutationObserver(() => {
      most = Math.max(most, document.querySelectorAll('.cm-line').length);
      sessionStorage.setItem('most lines drawn', String(most));
    }).observe(document, { childList: true, subtree: true });
  });
  await openFile(ana, `${repo.page('big.txt')}#L70000`);
  expect(Number(await ana.evaluate(() => sessionStorage.getItem('most lines drawn')))).toBeLessThan(1000);
  await expect(ana.getByText('line 70000.')).toBeInViewport();
  await ana.keyboard.type('x');
  await save(ana);
  const saved = await ana.request.get(`api/v1/repos/default/${repo.name}/files/big.txt`);
  expect((await saved.text()) === text.replace('line 70000.', 'xline 70000.')).toBe(true);

  await ana
    .locator('.cm-lineNumbers')
    .getByText('70002')
    .click({ modifiers: ['Shift'] });
  await expect(ana).toHaveURL(/#L70000-L70002$/);
});

test('a large binary file is not downloaded to learn that it is one', async ({ repo, ana }) => {
  await ana.request.put(`api/v1/repos/default/${repo.name}/files/model.dat`, { data: Buffer.alloc(4 << 20) });
  const statuses: number[] = [];
  ana.on('response', (answer) => answer.url().includes('/files/') && statuses.push(answer.status()));
  await ana.goto(repo.page('model.dat'));
  await expect(ana.getByText('This file is not text')).toBeVisible();
  expect(statuses).toEqual([206]);
});

test('a preview shows unsaved text, and a previewed file follows a move', async ({ repo, ana }) => {
  const dot = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');
  await repo.create({ 'notes.md': 'Title', 'dot.gif': dot });
  await openFile(ana, repo.page('notes.md'));
  await ana.keyboard.type('## ');
  await button(ana, 'Preview').click();
  await expect(ana.getByRole('heading', { name: 'Title' })).toBeVisible();
  await save(ana);

  await ana.goto(repo.page('dot.gif'));
  await expect(ana.getByAltText('dot.gif')).toBeVisible();
  await ana.getByRole('button', { name: 'More actions' }).click();
  await button(ana, 'Rename or move').click();
  await ana.getByLabel('New path').fill('spot.gif');
  await ana.keyboard.press('Enter');
  await expect(ana.getByAltText('spot.gif')).toHaveJSProperty('naturalWidth', 1);
  await expect(tabs(ana)).toHaveText(['notes.md', 'spot.gif']);
});

test('the editor fits a phone', async ({ repo, ana }) => {
  await repo.create({ 'rules/a-long-name-for-a-file-of-notes.md': '# Notes' });
  await ana.setViewportSize({ width: 360, height: 640 });
  await ana.goto(repo.page('rules/a-long-name-for-a-file-of-notes.md'));
  await expectEditable(ana);
  await editor(ana).pressSequentially('x');
  await expect(button(ana, 'Save')).toBeInViewport({ ratio: 1 });
  expect(await ana.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expectAccessible(ana);
  await button(ana, 'Save').click();
  await expect.poll(() => repo.text('rules/a-long-name-for-a-file-of-notes.md')).toBe('x# Notes');
});
