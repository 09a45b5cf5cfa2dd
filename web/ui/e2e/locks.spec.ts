import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, password } from './support/api';
import { test as base } from './support/fixtures';
import { button, choose, delay, editor, expectEditable, link, openFile, save } from './support/ui';

let admins = 0;
const test = base.extend<{ admin: Page }>({
  admin: async ({ browse, nodes }, use) => {
    const name = `ida${++admins}`;
    await asAdmin(nodes.a, 'POST', 'users', { name, password });
    await asAdmin(nodes.a, 'PUT', `tenants/default/members/${name}`, { role: 'admin' });
    const page = await browse(nodes.b);
    await expect(await page.request.post('api/v1/session', { data: { name, password } })).toBeOK();
    await use(page);
  },
});

const binary = (last: number) => Buffer.from([0, 1, last]);
const upload = async (page: Page, buffer: Buffer) => {
  await page
    .getByLabel('File', { exact: true })
    .setInputFiles({ name: 'edited.bin', mimeType: 'x/y', buffer });
  await button(page.getByRole('dialog'), 'Upload').click();
};

test.beforeEach(({ repo }) => repo.create({ 'a.txt': 'one\ntwo\nthree\n', 'plan.docx': binary(1) }));

test('the holder declines, then hands over in one click, and later merges their draft', async ({
  repo,
  ana,
  ben,
}) => {
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('ana ');
  await ben.goto(repo.page('a.txt'));
  await button(ben, 'Ask for the lock').click();
  await button(ana, 'Decline').click();
  await expect(ben.getByText('ana wants to keep it')).toBeVisible();

  await button(ben, 'Ask for the lock').click();
  await expect(ana.getByText('asks for the lock')).toBeVisible();
  await expectAccessible(ana);
  await button(ana, 'Hand over').click();
  await expect(ben.getByText('you hold the lock')).toBeVisible();
  await expect(ana.getByText('Locked by ben', { exact: true })).toBeVisible();
  expect(await repo.locks()).toEqual(['ben a.txt']);

  await expectEditable(ben);
  await expect(editor(ben)).toBeFocused();
  await ben.keyboard.press('Control+End');
  await ben.keyboard.type('ben');
  await save(ben);
  await expect(ana.getByText('merged with yours')).toBeVisible();
  await save(ana);
  expect(repo.text('a.txt')).toBe('ana one\ntwo\nthree\nben');
  await expect.poll(() => repo.locks()).toEqual([]);
});

test('the holder saves and hands over', async ({ repo, ana, ben }) => {
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('ana ');
  await ben.goto(repo.page());
  const text = await delay(ben, 'GET', /\/files\//);
  await link(ben, 'a.txt').click();
  // Asked for now, it would be the lock of a download, which no save ends.
  await expect(button(ben, 'Ask for the lock')).toBeDisabled();
  await text.release();
  await button(ben, 'Ask for the lock').click();
  await button(ana, 'Save and hand over').click();
  await expect(editor(ben)).toContainText('ana one');
  await expect.poll(() => repo.locks()).toEqual(['ben a.txt']);
  await choose(ben, 'More actions', 'Release the lock');
  await expect.poll(() => repo.locks()).toEqual([]);
});

test('an admin takes the lock, and the holder’s text survives even their crash', async ({
  repo,
  ana,
  admin,
  browse,
  nodes,
}) => {
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('before ');
  await admin.goto(repo.page('a.txt'));
  await button(admin, 'Take the lock').click();
  await button(admin, 'Take it').click();
  await expectEditable(admin);

  await expect(ana.getByText('Your text is kept as a draft')).toBeVisible();
  await ana.keyboard.type('after ');
  await ana.keyboard.press('Control+s');
  await expect(ana.getByRole('alert')).toContainText('Not saved');
  await expect(ana.getByText('Draft kept')).toBeVisible();
  await ana.close();

  const again = await browse(nodes.b, 'ana');
  await again.goto(repo.page('a.txt'));
  await expect(editor(again)).toContainText('before after one');
  expect(await repo.locks()).toEqual([expect.stringMatching(/^ida/)]);
});

test('“lock and download” lasts until the upload, from any browser', async ({
  repo,
  ana,
  ben,
  browse,
  nodes,
}) => {
  await ana.goto(repo.page('plan.docx'));
  const download = ana.waitForEvent('download');
  await button(ana, 'Lock and download').click();
  expect((await download).suggestedFilename()).toBe('plan.docx');
  await ana.close();
  const { locks } = await repo.call<{ locks: object[] }>('GET', 'locks');
  expect(locks).toMatchObject([{ owner: 'ana', door: 'web' }]);
  expect(locks[0]).not.toHaveProperty('expires');

  await ben.goto(repo.page('plan.docx'));
  await expect(ben.getByText('through “Lock and download”')).toBeVisible();
  await choose(ben, 'More actions', 'Upload new version');
  await upload(ben, binary(2));
  await expect(ben.getByRole('alert')).toContainText('ana');

  const home = await browse(nodes.b, 'ana');
  await home.goto(repo.page('plan.docx'));
  await expect(home.getByText('Locked by you', { exact: true })).toBeVisible();
  await expectAccessible(home);
  await choose(home, 'More actions', 'Upload new version');
  await home.getByLabel('What changed?').fill('Third draft');
  await upload(home, binary(3));
  await expect.poll(() => repo.locks()).toEqual([]);
  expect(repo.git('cat-file', 'blob', 'main:plan.docx')).toEqual(binary(3));
  expect(repo.git('log', '-1', '--format=%s').toString()).toBe('Third draft\n');

  // Ben's dialog is still about the first version.
  await upload(ben, binary(2));
  await expect(ben.getByRole('alert')).toContainText('nothing was replaced');
});

test('a downloaded file is handed over from any page of the repository, and released', async ({
  repo,
  ana,
  ben,
}) => {
  await ana.goto(repo.page('plan.docx'));
  await button(ana, 'Lock and download').click();
  await link(ana, repo.name).click();
  await ben.goto(repo.page('plan.docx'));
  await button(ben, 'Ask for the lock').click();
  await button(ana, 'Hand over').click();
  await expect.poll(() => repo.locks()).toEqual(['ben plan.docx']);
  await button(ben, 'Release the lock').click();
  await expect.poll(() => repo.locks()).toEqual([]);
});

test('the page of all locks is live, names each door, and lets an admin release', async ({
  repo,
  ana,
  ben,
  admin,
}) => {
  await Promise.all([admin.goto('locks'), ben.goto('locks')]);
  await repo.call('PUT', 'locks/plan.docx');
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('x');

  const here = (page: Page) => page.getByRole('region', { name: `default/${repo.name}`, exact: true });
  await expect(here(admin).getByRole('listitem')).toHaveText([
    /a\.txt.*Locked by ana.*the web editor, on main/,
    /plan\.docx.*Locked by admin.*the command line or the API/,
  ]);
  await expect(here(ben).getByRole('listitem')).toHaveCount(2);
  await expect(here(ben).getByRole('button')).toHaveCount(0);
  await expectAccessible(admin);

  await button(here(admin), 'Release plan.docx').click();
  await button(admin, 'Release it').click();
  await expect(here(ben).getByRole('listitem')).toHaveCount(1);
});

test('a long list of locks comes in parts, and is filtered', async ({ repo, ben }) => {
  const lock = { repo: `default/${repo.name}`, ref: 'main', hold: '', since: new Date().toISOString() };
  const locks = Array.from({ length: 10_000 }, (_, i) => ({ ...lock, path: `f${i}`, owner: `user${i % 7}` }));
  await ben.route('**/api/v1/locks', (route) => route.fulfill({ json: { locks } }));
  await ben.goto('locks');
  const rows = ben.locator('.lock-list > li');
  await expect(rows).toHaveCount(200);
  await ben.getByText('Show more of 10,000 locks').click();
  await expect(rows).toHaveCount(400);
  await ben.getByLabel('Find a file or a person').fill('F9999');
  await expect(rows).toHaveText([/^f9999Locked by user3/]);
  await expect(ben.getByText('in the cell')).toBeHidden();
});

test('“Open in Office” gives a link that locks the file without a password', async ({ repo, ana, ben }) => {
  await ana.goto(repo.page('plan.docx'));
  await button(ana, 'Open in Office').click();
  const url = await ana.getByRole('dialog').getByRole('textbox').inputValue();
  await expect(link(ana, 'Open in Word')).toHaveAttribute('href', `ms-word:ofe|u|${url}`);
  await expectAccessible(ana);

  const body =
    '<lockinfo xmlns="DAV:"><lockscope><exclusive/></lockscope><locktype><write/></locktype></lockinfo>';
  expect((await fetch(url, { method: 'LOCK', body })).status).toBe(200);
  await ben.goto(repo.page('plan.docx'));
  await expect(ben.getByText(/Locked by ana.*through Office/)).toBeVisible();
});
