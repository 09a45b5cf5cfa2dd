import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, TestRepo } from './support/api';
import { test } from './support/fixtures';
import {
  button,
  choose,
  delay,
  editor,
  expectEditable,
  link,
  openFile,
  save,
  search,
  signIn,
  submit,
} from './support/ui';

test.beforeEach(async ({ repo, ana }) => {
  await repo.create({ 'a.txt': 'rate' });
  await openFile(ana, repo.page('a.txt'));
});

test('a lock and a save cross from one node to the other', async ({ repo, ana, ben }) => {
  await openFile(ben, repo.page('a.txt'));

  await ana.keyboard.type('quokka ');
  await expect(ben.getByText('Locked by ana', { exact: true })).toBeVisible();
  await ben.keyboard.type('refused');
  await expect(editor(ben)).toHaveText('rate');

  await save(ana);
  await expect(editor(ben)).toHaveText('quokka rate');
  await expect(ben.getByText('Locked by')).toBeHidden();
  expect(await repo.locks()).toEqual([]);
  expect(repo.git('log', '-1', '--format=%an <%ae>').toString()).toBe('ana <ana@example.com>\n');

  await ben.keyboard.press('End');
  await ben.keyboard.type(' two');
  await expect(ana.getByText('Locked by ben', { exact: true })).toBeVisible();
  await save(ben);
  await expect(editor(ana)).toHaveText('quokka rate two');

  for (const page of [ana, ben]) {
    await search(page, 'quokka');
    await expect(page.locator('mark')).toHaveText('quokka');
    await link(page, 'a.txt').click();
    await expect(editor(page)).toHaveText('quokka rate two');
  }
});

test('a lock’s notice stays until the editor takes typing', async ({ repo, ana }) => {
  const notice = ana.getByText('Locked by admin', { exact: true });
  await repo.call('PUT', 'locks/a.txt');
  await expect(notice).toBeVisible();
  const look = await delay(ana, 'GET', /\/drafts\?/);
  await repo.call('DELETE', 'locks/a.txt');
  await look.reached();
  await expect(ana.getByRole('status').getByText('Read-only')).toBeVisible();
  expect(await notice.isVisible()).toBe(true);

  await look.release();
  await expect(notice).toBeHidden();
  await ana.keyboard.type('all of it ');
  await expect(editor(ana)).toHaveText('all of it rate');
});

test('a form stays open while its file is moved', async ({ repo, ana }) => {
  await choose(ana, 'Branch: main', 'New branch');
  await ana.getByLabel('Branch name').fill('half-typed');
  await repo.change({ op: 'move', from: 'a.txt', path: 'b.txt' });
  await expect(ana).toHaveURL(/b\.txt$/);
  await expect(ana.getByLabel('Branch name')).toHaveValue('half-typed');
});

test('of two who type at once, the loser is told and keeps their text', async ({ repo, ana, ben }) => {
  await openFile(ben, repo.page('a.txt'));
  const { release } = await delay(ben, 'PUT', /\/locks\//);
  await ben.keyboard.type('ben ');
  await ana.keyboard.type('ana ');
  await expect.poll(() => repo.locks()).toEqual(['ana a.txt']);
  await release();
  await expect(ben.getByText('Your text is kept as a draft')).toBeVisible();

  await save(ana);
  await expect(ben.getByRole('alert')).toContainText('A newer version was saved');
  await expect(editor(ben)).toHaveText('ben rate');
  expect(repo.text('a.txt')).toBe('ana rate');

  await button(ben, 'Resolve conflicts').click();
  await ben.getByLabel('Keep mine').check();
  await button(ben, 'Merge and save').click();
  await expect(editor(ana)).toHaveText('ben rate');
});

test('what is typed while the lock or a save is on its way is kept', async ({ repo, ana }) => {
  const { release: releaseLock } = await delay(ana, 'PUT', /\/locks\//);
  const { release: releaseSave } = await delay(ana, 'PUT', /\/files\//);
  await ana.keyboard.type('one ');
  await releaseLock();
  await ana.keyboard.press('Control+s');
  await expect(ana.getByText('Saving…')).toBeVisible();
  await ana.keyboard.type('two ');
  await releaseSave();

  await expect(ana.getByText('Unsaved changes')).toBeVisible();
  expect(repo.text('a.txt')).toBe('one rate');
  await expect.poll(() => repo.locks()).toEqual(['ana a.txt']);
  await save(ana);
  expect(repo.text('a.txt')).toBe('one two rate');
});

test('an open file follows its holder’s move, and nobody else can move it', async ({ repo, ana, ben }) => {
  await ana.keyboard.type('new ');
  await ben.goto(repo.page());
  await expect(ben.getByText('Locked by ana', { exact: true })).toBeVisible();
  await choose(ben, 'Actions for a.txt', 'Rename or move');
  await submit(ben, 'Rename', { 'New path': 'stolen.txt' });
  await expect(ben.getByRole('alert')).toContainText('ana');

  const otherTab = await ana.context().newPage();
  await otherTab.goto(repo.page());
  await choose(otherTab, 'Actions for a.txt', 'Rename or move');
  await submit(otherTab, 'Rename', { 'New path': 'rules/b.txt' });

  await expect(ana).toHaveURL(/rules\/b\.txt$/);
  await expect.poll(() => repo.locks()).toEqual(['ana rules/b.txt']);
  await save(ana);
  expect([repo.paths(), repo.text('rules/b.txt')]).toEqual([['rules/b.txt'], 'new rate']);
});

test('leaving frees the lock, by a link or by closing the window, and keeps the text', async ({
  repo,
  ana,
}) => {
  await ana.keyboard.type('x');
  await expect.poll(() => repo.locks()).toEqual(['ana a.txt']);
  await link(ana, repo.name).click();
  await expect.poll(() => repo.locks()).toEqual([]);

  await link(ana.getByRole('region', { name: 'Your drafts' }), 'a.txt').click();
  await expect(editor(ana)).toHaveText('xrate');
  await editor(ana).press('y');
  await expect(ana.getByText('you hold the lock')).toBeVisible();
  const next = await ana.context().newPage();
  ana.on('dialog', (dialog) => void dialog.accept());
  await ana.close({ runBeforeUnload: true });
  await expect.poll(() => repo.locks()).toEqual([]);
  await next.goto(repo.page('a.txt'));
  await expect(editor(next)).toContainText('y');
});

test('a save that met the end of the session goes through after signing in', async ({ repo, ana }) => {
  await ana.keyboard.type('kept ');
  await expect(ana.getByText('Draft kept')).toBeVisible();
  await ana.context().clearCookies();
  await ana.keyboard.press('Control+s');
  await signIn(ana, 'ana');
  await expect(ana.getByText('Saved', { exact: true })).toBeVisible();
  await expect(ana.getByRole('dialog')).toBeHidden();
  expect(repo.text('a.txt')).toBe('kept rate');
});

test('each sees who is viewing and who is editing', async ({ repo, ana, ben }) => {
  await openFile(ben, repo.page('a.txt'));
  await expect(ana.getByText('ben is viewing')).toBeVisible();
  await expect(ben.getByText('ana is viewing')).toBeVisible();
  await ana.keyboard.type('x');
  await expect(ben.getByText('ana is editing')).toBeVisible();
  await expectAccessible(ben);
  await link(ben, repo.name).click();
  await expect(ana.getByText('ben is viewing')).toBeHidden();
});

test('a lock shows from its event alone', async ({ repo, ana, ben }) => {
  await openFile(ben, repo.page('a.txt'));
  await expect(ana.getByText('ben is viewing')).toBeVisible();
  await repo.change({ op: 'put', path: 'a.txt', content: 'live', if_match: '*' });
  for (const page of [ana, ben]) await expect(editor(page)).toHaveText('live');
  await ben.evaluate(() => (window.fetch = () => new Promise(() => undefined)));
  await ana.keyboard.type('x');
  await expect(ben.getByText('Locked by ana', { exact: true })).toBeVisible();
  await expectEditable(ben, false);
});

test('seven tabs load, and all of them are live', async ({ repo, ana }) => {
  const tabs = [ana];
  while (tabs.length < 7) {
    const tab = await ana.context().newPage();
    await openFile(tab, repo.page('a.txt'));
    tabs.push(tab);
  }
  await repo.change({ op: 'put', path: 'a.txt', content: 'news', if_match: '*' });
  for (const tab of tabs) await expect(editor(tab)).toHaveText('news');
});

test('a browser without shared workers is live too', async ({ repo, ana, ben }) => {
  await ben.addInitScript('delete window.SharedWorker');
  await openFile(ben, repo.page('a.txt'));
  await ana.keyboard.type('x');
  await expect(ben.getByText('Locked by ana')).toBeVisible();
});

test('a viewer follows the file but cannot change it', async ({ repo, ana, browse, nodes }) => {
  const vera = await browse(nodes.b, 'vera');
  await vera.goto(repo.page('a.txt'));
  await expect(vera.getByText('You are a viewer')).toBeVisible();
  await ana.keyboard.type('x');
  await save(ana);
  await expect(editor(vera)).toHaveText('xrate');
  await expectEditable(vera, false);
});

test('a save finds a file whose folder was moved while no events arrived', async ({ repo, ben }) => {
  await repo.create({ 'old/b.txt': 'rate' });
  await ben.addInitScript('delete window.SharedWorker');
  await ben.route(/\/events\?/, (route) => route.abort());
  await openFile(ben, repo.page('old/b.txt'));
  await repo.change({ op: 'move', from: 'old', path: 'new' });
  await ben.keyboard.type('x');
  await save(ben);
  await expect(ben).toHaveURL(/new\/b\.txt$/);
  expect([repo.paths(), repo.text('new/b.txt')]).toEqual([['a.txt', 'new/b.txt'], 'xrate']);
  await expect.poll(() => repo.locks()).toEqual([]);
});

test('unsaved text goes with a repository that is renamed', async ({ repo, ana, nodes }) => {
  await ana.keyboard.type('x');
  await expect(ana.getByText('you hold the lock')).toBeVisible();
  const name = `${repo.name}-renamed`;
  await asAdmin(nodes.b, 'PATCH', `repos/default/${repo.name}`, { name });
  await expect(ana).toHaveURL(new RegExp(`/${name}/a.txt$`));
  await expect(ana.getByRole('alert')).toHaveCount(0);
  await save(ana);
  const renamed = new TestRepo(nodes.b, nodes.gitDir, name);
  expect(renamed.text('a.txt')).toBe('xrate');
  await expect.poll(() => renamed.locks()).toEqual([]);
});
