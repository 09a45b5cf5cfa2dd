import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, password, TestRepo } from './support/api';
import { test } from './support/fixtures';
import { button, choose, editor, link, openFile, save, search, signIn, submit } from './support/ui';

const rows = (page: Page) => page.getByRole('list', { name: 'Files' }).getByRole('listitem');
const row = (page: Page, name: string) => rows(page).filter({ has: link(page, name) });
const treeItem = (page: Page, name: string) => page.getByRole('treeitem', { name, exact: true });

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
    await choose(ana, `Branch: ${branch}`, 'main');
  }
  await choose(ana, 'Branch: main', 'fix#1');
  await choose(ana, 'Branch: fix#1', 'Delete this branch');
  await submit(ana, 'Delete');
  await expect(button(ana, 'Branch: main')).toBeVisible();
  expect(repo.git('branch', '--list', 'fix*').toString()).toBe('');
});

test('an admin changes the default branch, and an editor stays on the old one', async ({
  repo,
  nodes,
  browse,
  ben,
}) => {
  await repo.create({ 'a.txt': 'a' });
  await repo.call('POST', 'branches', { name: 'next', from: 'main' });
  await openFile(ben, repo.page('a.txt'));
  await ben.keyboard.type('1');

  await asAdmin(nodes.a, 'POST', 'users', { name: 'ada', password });
  await asAdmin(nodes.a, 'PUT', 'tenants/default/members/ada', { role: 'admin' });
  const ada = await browse(nodes.a);
  await ada.goto(`${repo.page()}?ref=next`);
  await signIn(ada, 'ada');
  await choose(ada, 'Branch: next', 'Make this the default');
  await submit(ada, 'Make default');

  await expect(ben).toHaveURL(`${repo.page('a.txt')}?ref=main`);
  await ben.keyboard.type('2');
  await save(ben);
  expect([repo.text('a.txt'), repo.text('a.txt', 'HEAD')]).toEqual(['12a', 'a']);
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

test('a folder shows last changes, locks and its README, live from another node', async ({
  repo,
  ana,
  ben,
}) => {
  await repo.create({ 'f10.txt': '', 'f2.txt': '', 'Zoo/a.txt': '', constructor: '' });
  await ben.goto(repo.page());
  await expect(rows(ben).getByRole('link')).toHaveText(['Zoo', 'constructor', 'f2.txt', 'f10.txt']);
  await expect(row(ben, 'f2.txt')).toContainText('Set upadmin · just now');

  const api = `api/v1/repos/default/${repo.name}`;
  const readme = Buffer.from('\ufeff# Café rules\r\n\r\nSee [the zoo](Zoo).\r\n', 'utf16le');
  await expect(await ana.request.put(`${api}/files/README.md?message=Explain`, { data: readme })).toBeOK();
  await expect(await ana.request.put(`${api}/locks/Zoo/a.txt`)).toBeOK();
  await expect(row(ben, 'README.md')).toContainText('Explainana · just now');
  await expect(row(ben, 'Zoo')).toContainText('In use by ana');
  await expect(treeItem(ben, 'README.md')).toBeVisible();
  await expect(ben.getByRole('heading', { name: 'Café rules' })).toBeVisible();
  await expectAccessible(ben);

  await link(ben, 'the zoo').click();
  await expect(row(ben, 'a.txt')).toContainText('Locked by ana');
  await choose(ben, 'Actions for a.txt', 'Delete');
  await submit(ben, 'Delete');
  await expect(ben.getByRole('alert')).toContainText('locked by ana');
});

test('a new folder shows at once, and a new file is not committed before it is saved', async ({
  repo,
  ana,
  ben,
}) => {
  for (const page of [ana, ben]) {
    await page.goto(repo.page());
    await expect(page.getByText('This repository is empty')).toBeVisible();
  }
  await button(ana, 'New folder').click();
  await submit(ana, 'Create', { 'Folder name': 'docs' });
  await expect(ana.getByText('This folder is empty')).toBeVisible();
  await link(ben, 'docs').click();

  await button(ana, 'New file').click();
  await submit(ana, 'Create', { 'File name': 'a\\b.txt' });
  await expect(ana.getByRole('alert')).toContainText('backslash');
  await submit(ana, 'Create', { 'File name': 'a.txt' });
  await expect(editor(ana)).toBeFocused();
  await ana.keyboard.type('first');
  expect(repo.paths()).not.toContain('docs/a.txt');
  await save(ana);
  await expect(row(ben, 'a.txt')).toContainText('5 bytes');

  await button(ben, 'New file').click();
  await submit(ben, 'Create', { 'File name': 'a.txt' });
  await expect(ben.getByRole('alert')).toContainText('already exists');
});

test('several entries are copied, moved and deleted, each time in one commit', async ({ repo, ana, ben }) => {
  await repo.create({ 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c', 'dir/x': 'x', 'out/deep/c.txt': 'other' });
  for (const page of [ana, ben]) await page.goto(repo.page());
  const dialog = ana.getByRole('dialog');

  await ana.getByLabel('Select a.txt').check();
  await ana.getByLabel('Select c.txt').click({ modifiers: ['Shift'] });
  await expect(ana.getByText('3 selected')).toBeVisible();
  await button(ana, 'Move').click();
  await button(dialog, 'out').click();
  await button(dialog, 'deep').click();
  await expectAccessible(ana);
  await submit(ana, 'Move here');
  await expect(dialog.getByRole('alert')).toContainText('already c.txt in out/deep');
  await button(dialog, 'Up to out').click();
  await submit(ana, 'Move here');
  await expect(rows(ben).getByRole('link')).toHaveText(['dir', 'out']);

  await ana.getByLabel('Select dir').check();
  await button(ana, 'Copy').click();
  await submit(ana, 'Copy here');
  await expect(link(ben, 'dir copy')).toBeVisible();

  await link(ben, 'out').click();
  await ben.getByLabel('Select all').check();
  await ben.getByLabel('Select b.txt').uncheck();
  await button(ben, 'Delete').click();
  await submit(ben, 'Delete');
  await expect(rows(ben)).toHaveCount(1);
  expect(repo.paths()).toEqual(['dir copy/x', 'dir/x', 'out/b.txt']);
  expect(repo.git('log', '--format=%s').toString()).toBe(
    'Delete 3 items\nCopy dir to the top folder\nMove 3 items to out\nSet up\n',
  );
});

test('one entry is renamed and copied, and never replaces or deletes what was not seen', async ({
  repo,
  ana,
}) => {
  await repo.create({ 'docs/a.txt': 'a', 'docs/b.txt': 'b' });
  await ana.goto(repo.page('docs'));
  await choose(ana, 'Actions for a.txt', 'Rename or move');
  await ana.keyboard.type('b\n');
  await expect(ana.getByRole('alert')).toContainText('already exists');
  await submit(ana, 'Rename', { 'New path': 'docs/c.txt' });
  await choose(ana, 'Actions for c.txt', 'Make a copy');
  await submit(ana, 'Make copy');
  await expect(link(ana, 'c copy.txt')).toBeVisible();

  await choose(ana, 'Actions for b.txt', 'Delete');
  await repo.change({ op: 'put', path: 'docs/b.txt', content: 'newer', if_match: '*' });
  await submit(ana, 'Delete');
  await expect(ana.getByRole('alert')).toContainText('has just changed');
  expect(repo.paths()).toEqual(['docs/b.txt', 'docs/c copy.txt', 'docs/c.txt']);
});

test('a page follows the move of its folder and the rename of its repository', async ({
  repo,
  nodes,
  ben,
}) => {
  await repo.create({ 'docs/sub/a.txt': 'a', 'docs/sub/b.txt': 'b' });
  await ben.goto(repo.page('docs/sub'));
  await expect(link(ben, 'a.txt')).toBeVisible();
  // Once this shows, the page is hearing events.
  await repo.change({ op: 'put', path: 'docs/sub/live.txt', content: '' });
  await expect(link(ben, 'live.txt')).toBeVisible();
  await repo.change({ op: 'move', from: 'docs', path: 'papers' });
  await expect(ben).toHaveURL(repo.page('papers/sub'));

  const name = `${repo.name}-renamed`;
  await asAdmin(nodes.a, 'PATCH', `repos/default/${repo.name}`, { name });
  await expect(ben).toHaveURL(`ui/default/${name}/papers/sub`);
  await asAdmin(nodes.a, 'DELETE', `repos/default/${name}/files/papers/sub/a.txt`);
  await expect(rows(ben).getByRole('link')).toHaveText(['b.txt', 'live.txt']);
});

test('text that is being typed survives the rename of its repository', async ({ repo, nodes, ben }) => {
  await repo.create({ 'a.txt': '' });
  await openFile(ben, repo.page('a.txt'));
  await ben.keyboard.type('before');
  await expect(ben.getByText('Draft kept on the server')).toBeVisible();
  const alerts = await ben.evaluateHandle(() => {
    const seen = new Set<string>();
    new MutationObserver(() => {
      for (const alert of document.querySelectorAll('[role=alert]')) seen.add(alert.textContent);
    }).observe(document.body, { childList: true, subtree: true });
    // The page learns the new name only after the editor has missed its file.
    const send = fetch;
    window.fetch = async (url, options) => {
      if (typeof url === 'string' && url.endsWith('/repos/default'))
        await new Promise((done) => setTimeout(done, 300));
      return send(url, options);
    };
    return seen;
  });
  const renamed = new TestRepo(nodes.a, nodes.gitDir, `${repo.name}-renamed`);
  await asAdmin(nodes.a, 'PATCH', `repos/default/${repo.name}`, { name: renamed.name });
  await expect(ben).toHaveURL(renamed.page('a.txt'));
  expect(await alerts.evaluate((seen) => [...seen].join())).not.toContain('This file was deleted');
  await expect(editor(ben)).toHaveText('before');
  await ben.keyboard.type(' and after');
  await save(ben);
  expect(renamed.text('a.txt')).toBe('before and after');
});

test('a folder of 10,000 files draws only what is in sight, with folders first', async ({ repo, ana }) => {
  const files = Array.from({ length: 10_000 }, (_, i) => [`big/f${i + 1}.txt`, 'x']);
  await repo.create(Object.fromEntries([...files, ['big/zz/a', '']]) as Record<string, string>);
  await ana.goto(repo.page('big'));
  await expect(ana.getByText('1 folder, 10,000 files')).toBeVisible();
  await expect(rows(ana).first()).toContainText('zz');
  expect(await ana.locator('li').count()).toBeLessThan(200);

  await ana.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await expect(link(ana, 'f10000.txt')).toBeInViewport();
  await ana.getByRole('tree').press('End');
  await expect(treeItem(ana, 'f10000.txt')).toBeInViewport();

  await ana.getByLabel('Filter by name').fill('F777');
  await expect(rows(ana)).toHaveCount(11);
  await ana.getByLabel('Select all').check();
  await button(ana, 'Delete').click();
  await submit(ana, 'Delete');
  await expect(ana.getByText('No name here matches')).toBeVisible();
  expect(repo.paths()).toHaveLength(10_001 - 11);
});

test('Back returns to where a long folder was left', async ({ repo, ana }) => {
  await repo.create(Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`f${i + 1}.txt`, 'x'])));
  await ana.goto(repo.page());
  await expect(link(ana, 'f1.txt')).toBeVisible();
  await ana.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await link(ana, 'f499.txt').click();
  await expect(editor(ana)).toHaveText('x');
  await ana.goBack();
  await expect(link(ana, 'f499.txt')).toBeInViewport();
});

test('the keyboard alone walks the tree, goes to a file and works a menu', async ({ repo, ana }) => {
  await repo.create({ 'rules/eu/rate.drl': 'rate', 'rules/limit.drl': 'limit', 'notes.txt': 'notes' });
  const press = async (...keys: string[]) => {
    for (const key of keys) await ana.keyboard.press(key);
  };
  const tabTo = async (target: ReturnType<typeof button>) => {
    await expect(target).toBeVisible();
    for (let i = 0; i < 40 && !(await target.evaluate((it) => it.matches(':focus'))); i++) await press('Tab');
    await expect(target).toBeFocused();
  };
  await ana.goto(repo.page());
  await tabTo(ana.getByRole('tree'));
  await press('ArrowRight');
  await expect(treeItem(ana, 'limit.drl')).toBeVisible();
  await press('ArrowDown', 'ArrowDown', 'Enter');
  await expect(editor(ana)).toHaveText('limit');
  await expect(editor(ana)).toBeFocused();

  await press('Control+p');
  await expect(ana.getByRole('option')).toHaveCount(3);
  await expectAccessible(ana);
  await ana.keyboard.type('eurate\n');
  await expect(editor(ana)).toHaveText('rate');
  await expect(editor(ana)).toBeFocused();
  await expect(treeItem(ana, 'rate.drl')).toHaveAttribute('aria-selected', 'true');

  await ana.goto(repo.page());
  await tabTo(button(ana, 'Skip to the content'));
  await press('Enter');
  await tabTo(button(ana, 'Actions for notes.txt'));
  await press('Enter', 'ArrowUp', 'Enter');
  await tabTo(button(ana.getByRole('dialog'), 'Delete'));
  await press('Enter');
  await expect(link(ana, 'notes.txt')).toBeHidden();
  await press('t');
  await expect(ana.getByRole('combobox', { name: 'File name' })).toBeFocused();
});

test('a phone reaches the tree and the details, and nothing scrolls sideways', async ({ repo, ana }) => {
  const long = `${'very long name '.repeat(8)}.txt`;
  await repo.create({ [`docs/${long}`]: 'a', [long]: 'b' });
  await repo.call('PUT', 'locks/docs');
  await ana.setViewportSize({ width: 360, height: 700 });
  const expectToFit = async () => {
    expect(await ana.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expectAccessible(ana);
  };
  await ana.goto(repo.page());
  await ana.getByLabel('Select docs').check();
  await button(ana, 'More actions').click();
  await expectToFit();

  await button(ana, 'File tree').click();
  await treeItem(ana, 'docs').click();
  await expect(ana.getByRole('tree')).toBeHidden();
  await button(ana, 'Details').click();
  await expect(ana.getByText('No description yet')).toBeVisible();
  await expectToFit();
  await button(ana, 'Close').click();
  await link(ana, 'Activity').click();
  await expect(ana.getByText('added 2 files')).toBeVisible();
  await expectToFit();
});

test('a copied link opens the same view for another user, and a theme is remembered', async ({
  repo,
  ana,
  ben,
}) => {
  await repo.create({ 'a b/c#1.txt': 'on main' });
  await repo.call('POST', 'branches', { name: 'fix/1' });
  await ana.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await ana.goto(`${repo.page('a b')}?ref=fix/1`);
  await choose(ana, 'Actions for c#1.txt', 'Copy link');
  await expect(ana.getByText('Link copied')).toBeVisible();
  await ben.goto(await ana.evaluate(() => navigator.clipboard.readText()));
  await expect(editor(ben)).toHaveText('on main');
  await expect(button(ben, 'Branch: fix/1')).toBeVisible();

  await choose(ana, 'Account of ana', 'Dark theme');
  await ana.reload();
  await expect(ana.locator('body')).toHaveCSS('background-color', 'rgb(15, 20, 26)');
});

test('a read that fails once goes unnoticed, and one that keeps failing can be tried again', async ({
  repo,
  ana,
}) => {
  await repo.create({ 'docs/a.txt': '' });
  await ana.route(/\/tree\//, (route) => route.abort(), { times: 1 });
  await ana.route(/\/stat\/docs$/, (route) => route.fulfill({ status: 502, body: 'Bad Gateway' }));
  await ana.goto(repo.page());
  await link(ana, 'docs').click();
  await expect(ana.getByRole('alert')).toContainText('Try again, and tell an operator');
  await button(ana, 'Try again').focus();
  await ana.unrouteAll();
  await ana.keyboard.press('Enter');
  await expect(link(ana, 'a.txt')).toBeVisible();
});

test('a viewer is offered no change', async ({ repo, browse, nodes }) => {
  await repo.create({ 'a.txt': 'a' });
  const vera = await browse(nodes.b, 'vera');
  await vera.goto(repo.page());
  await vera.getByLabel('Select a.txt').check();
  await expect(link(vera, 'Download')).toBeVisible();
  await expect(vera.getByRole('button', { name: /Upload|New f|Move|Delete/ })).toHaveCount(0);
  await expect(vera.locator('[data-drop]')).toHaveCount(0);
});
