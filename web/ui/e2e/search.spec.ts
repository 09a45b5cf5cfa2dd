import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, TestRepo } from './support/api';
import { test } from './support/balanced';
import { sample } from './support/sample';
import { button, editor, link, search, submit } from './support/ui';

const box = (page: Page) => page.getByRole('searchbox', { name: 'Search', exact: true });
const results = (page: Page) => page.getByRole('list', { name: 'Results' });
const names = (page: Page) => results(page).locator('a.name');
const facet = (page: Page, title: string) =>
  page.getByRole('group', { name: title, exact: true }).getByRole('link');
const numbered = (count: number, file: (n: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));

test('typing searches the branch one is on, and the search can be shared and widened', async ({
  repo,
  nodes,
  ana,
  ben,
}) => {
  await asAdmin(nodes.a, 'POST', 'repos/default', { name: 'elsewhere' });
  await new TestRepo(nodes.a, nodes.gitDir, 'elsewhere').create({ 'far.txt': 'numbat' });
  await repo.create({ 'old.txt': 'numbat' });
  await repo.call('POST', 'branches', { name: 'fix/1', from: 'main' });
  await repo.change({ op: 'move', from: 'old.txt', path: 'new.txt' });

  const start = `${repo.page()}?ref=fix%2F1`;
  await ben.goto(start);
  await expect(button(ben, 'Branch: fix/1')).toBeVisible();
  await ben.keyboard.press('/');
  await ben.keyboard.type('num');
  await expect(names(ben)).toHaveText(['old.txt']);
  await ben.keyboard.type('bat');
  await expect(ben).toHaveURL(/q=numbat&/);
  await expect(ben.getByRole('heading', { level: 1 })).toHaveText(`Search in default/${repo.name} on fix/1`);

  await ana.goto(ben.url().replace(nodes.b, nodes.a));
  await expect(box(ana)).toHaveValue('numbat');
  await expect(names(ana)).toHaveText(['old.txt']);
  await link(ana, 'Search all repositories').click();
  await expect(names(ana)).toHaveText(['far.txt', 'new.txt']);
  await facet(ana, 'Repository').getByText('elsewhere').click();
  await expect(names(ana)).toHaveText(['far.txt']);

  await names(ben).click();
  await expect(editor(ben)).toHaveText('numbat');
  await ben.goBack();
  await expect(box(ben)).toHaveValue('numbat');
  await ben.goBack();
  await expect(ben).toHaveURL(start);
  await expect(box(ben)).toHaveValue('');
});

test('an answer that comes late is aborted and never shown', async ({ repo, ben }) => {
  await repo.create({ 'a.txt': 'tortoise', 'b.txt': 'hare' });
  await ben.goto(repo.page());
  const slow = await ben.evaluateHandle(() => {
    const slow = {
      ...Promise.withResolvers<undefined>(),
      signal: undefined as AbortSignal | null | undefined,
    };
    const send = fetch;
    window.fetch = async (url, options) => {
      if (typeof url !== 'string' || !url.includes('q=tortoise')) return send(url, options);
      const body = await (await send(url)).text();
      slow.signal = options?.signal;
      await slow.promise;
      return Object.assign(new Response(), { text: () => Promise.resolve(body) });
    };
    return slow;
  });
  await box(ben).fill('tortoise');
  await expect.poll(() => slow.evaluate(({ signal }) => signal?.aborted)).toBe(false);
  await box(ben).fill('hare');
  await expect(names(ben)).toHaveText(['b.txt']);
  expect(await slow.evaluate(({ signal }) => signal?.aborted)).toBe(true);
  await slow.evaluate(async ({ resolve }) => {
    resolve(undefined);
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
  expect(await names(ben).allTextContents()).toEqual(['b.txt']);
});

test('facets narrow an unfinished word, and results come in pages', async ({ repo, ana, ben }) => {
  await repo.create({
    ...numbered(22, (n) => [`my rules/r${n}.drl`, 'mortgage']),
    'my rules/deep/a.md': 'mortgage',
    'b.md': 'mortgage',
  });
  await repo.call('PUT', 'locks/b.md');
  await ben.goto(repo.page());
  await search(ben, 'mortg');
  await expect(ben.getByRole('status')).toHaveText('24 files');
  await expect(names(ben)).toHaveCount(20);
  const first = await names(ben).allTextContents();
  await expectAccessible(ben);
  await link(ben, 'Next').click();
  await expect(names(ben)).toHaveCount(4);
  await expect(ben.getByRole('status')).toBeFocused();
  expect(new Set([...first, ...(await names(ben).allTextContents())]).size).toBe(24);

  await expect(facet(ben, 'Type')).toHaveText(['drl 22', 'md 2']);
  await expect(facet(ben, 'Last changed by')).toHaveText(['admin 24']);
  await facet(ben, 'Type').last().click();
  await expect(names(ben)).toHaveCount(2);
  await facet(ben, 'Last changed').first().click();
  await facet(ben, 'Folder').getByText('my rules').click();
  await expect(names(ben)).toHaveText(['my rules/deep/a.md']);
  await expect(facet(ben, 'Folder')).toHaveText(['my rules/deep 1']);

  await ana.setViewportSize({ width: 360, height: 700 });
  await ana.goto(`search${new URL(ben.url()).search}`);
  await link(ana, 'Remove path:"/my rules/"').click();
  await expect(names(ana)).toHaveCount(2);
  await expect(facet(ana, 'Lock')).toHaveCount(0);
  await button(ana, 'Filters').click();
  await expectAccessible(ana);
  expect(await ana.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await facet(ana, 'Lock').getByText('Locked', { exact: true }).click();
  await expect(results(ana).getByRole('listitem')).toHaveText([/^b\.md.*Locked by admin/]);

  await search(ana, 'mortgaeg');
  await expect(ana.getByText('No files match')).toBeVisible();
  await link(ana, 'mortgage').click();
  await expect(box(ana)).toHaveValue('mortgage');
  await expect(names(ana)).toHaveText(['b.md']);
});

test('the keyboard opens a file at its line, also a table or Markdown', async ({ repo, ben }) => {
  const text = (word: string) => `${'a,b\r\n'.repeat(299)}${word},1\r\n${'a,b\r\n'.repeat(100)}`;
  await repo.create({
    'a.csv': text('dingo'),
    'a.md': text('emu'),
    'a.txt': Buffer.from(`\ufeff${text('Känguru')}`, 'utf16le'),
    'repayments.xlsx': sample('rates/repayments.xlsx'),
  });
  await ben.goto(repo.page('a.csv'));
  await expect(button(ben, 'Table')).toHaveAttribute('aria-pressed', 'true');
  for (const [typed, word] of [
    ['dingo', 'dingo'],
    ['emu', 'emu'],
    ['kanguru', 'Känguru'],
  ] as const) {
    await search(ben, typed);
    await expect(results(ben).locator('mark')).toHaveText(word);
    await ben.keyboard.press('ArrowDown');
    await ben.keyboard.press('ArrowDown');
    await expect(link(ben, `300 ${word},1`)).toBeFocused();
    await ben.keyboard.press('Enter');
    await expect(button(ben, 'Ln 300, Col 1')).toBeVisible();
    await expect(editor(ben).getByText(`${word},1`)).toBeInViewport();
  }

  await search(ben, 'type:xlsx month');
  await expect(results(ben).getByRole('link', { name: /Sheet/ }).first()).toHaveAttribute(
    'href',
    /xlsx\?ref=main$/,
  );
  await button(ben, 'How to search').click();
  await expect(ben.getByRole('dialog')).toContainText('loan OR lease');
  await expectAccessible(ben);
});

test('results that are behind say so and catch up, and a refusal is shown', async ({ repo, ben }) => {
  await repo.create({ 'a.txt': 'bilby' });
  let behind = true;
  await ben.route('**/api/v1/search?q=bilby*', async (route) => {
    const json = (await (await route.fetch()).json()) as object;
    await route.fulfill({ json: { ...json, behind } });
  });
  await ben.goto(`search?q=bilby&repo=default/${repo.name}`);
  await expect(ben.getByText('There may be more')).toBeVisible();
  await repo.create({ 'b.txt': 'bilby' });
  await expect(names(ben)).toHaveCount(2);
  behind = false;
  await expect(ben.getByText('There may be more')).toBeHidden();

  await search(ben, 'long '.repeat(300));
  await expect(ben.getByRole('alert')).toContainText(/1,?024/);
  await expect(names(ben)).toHaveCount(0);
});

test('usages are shown in the details, and before a rename, move or delete', async ({ repo, ben }) => {
  await repo.create({
    'model/Applicant.java': 'public class Applicant {}',
    'model/Unused.java': 'class Unused { Applicant a; }',
    'rules.drl': 'rule "Adult"\nwhen Applicant(age > 17)\nthen end',
  });
  const dialog = ben.getByRole('dialog');
  await ben.goto(repo.page('model/Applicant.java'));
  const usedBy = ben.getByRole('region', { name: 'Used by' });
  await expect(usedBy).toContainText('2 files refer to it.');
  await repo.create({ 'notes.md': 'See [it](model/Applicant.java)' });
  await expect(usedBy).toContainText('3 files refer to it.');
  await expectAccessible(ben);

  await button(ben, 'More actions').click();
  await ben.locator('.menu-items').getByText('Rename').click();
  await expect(link(dialog, 'rules.drl')).toHaveAttribute('href', /rules\.drl\?ref=main#L2$/);
  await expect(dialog).toContainText('Has the type Applicant');
  await expect(dialog.getByLabel('New path')).toBeFocused();
  await expectAccessible(ben);

  await ben.goto(repo.page());
  await ben.getByRole('checkbox', { name: 'model' }).check();
  await ben.getByRole('checkbox', { name: 'notes.md' }).check();
  for (const action of ['Move', 'Delete']) {
    await button(ben, action).click();
    await expect(dialog).toContainText('1 file refers to them.');
    await ben.keyboard.press('Escape');
  }
});

test('a long selection is checked whole, and a check that hangs holds nothing up', async ({ repo, ben }) => {
  const name = (n: number) => `${'ü'.repeat(100)}${n}.txt`;
  await repo.create({
    ...numbered(30, (n) => [`all/${name(n)}`, name(29 - n)]),
    'first.md': `all/${name(0)}`,
    'last.md': `all/${name(29)}`,
  });
  let hang = false;
  await ben.route('**/usages/**', (route) => (hang ? undefined : route.continue()));
  await ben.goto(repo.page('all'));
  await ben.getByRole('checkbox', { name: 'Select all' }).check();
  await button(ben, 'Delete').click();
  await expect(ben.getByRole('list', { name: 'Usages' }).locator('a.name')).toHaveText([
    'first.md',
    'last.md',
  ]);
  await ben.keyboard.press('Escape');

  hang = true;
  await button(ben, 'Delete').click();
  await expect(ben.getByRole('dialog')).toContainText('Looking for files');
  await button(ben.getByRole('dialog'), 'Delete').click();
  await expect.poll(() => repo.paths()).toEqual(['first.md', 'last.md']);
});

test('an operator sees each node’s index and rebuilds it', async ({ balanced: { page, repo } }) => {
  await repo.create(numbered(3, (n) => [`${n}.txt`, 'galah']));
  await page.goto('admin/nodes');
  const nodes = page.getByRole('list', { name: 'Nodes' }).getByRole('listitem');
  await expect(nodes).toHaveText([/Search index3 files/, /Search index3 files/]);
  await button(page, 'Rebuild index of b').click();
  await submit(page, 'Rebuild');
  await expect(page.getByText('Rebuilding on b')).toBeVisible();
  await button(page, 'Rebuild all indexes').click();
  await submit(page, 'Rebuild');
  await expect(page.getByText('Rebuilding on a and b')).toBeVisible();
  await search(page, 'galah');
  await expect(names(page)).toHaveCount(3);

  // A real rebuild of a few files is over before the page can ask.
  const index = { state: 'indexing', files: 40, done: 30, pending: 10, unreadable: 2, bytes: 2048 };
  await page.route('**/search/nodes', (route) => route.fulfill({ json: { nodes: [{ name: 'b', index }] } }));
  await page.goto('admin/nodes');
  await expect(nodes.last()).toContainText('40 files · 2 KiB · indexing, 10 to go · 2 unreadable');
  await expect(page.getByRole('progressbar', { name: 'Indexing on b' })).toHaveJSProperty('position', 0.75);
  await expectAccessible(page);
});
