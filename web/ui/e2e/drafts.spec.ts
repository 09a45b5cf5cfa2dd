import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import type { TestRepo } from './support/api';
import { test } from './support/balanced';
import { button, choose, editor, expectEditable, link, openFile, save, signIn } from './support/ui';

const lines = 'one\r\ntwo\r\nthree\r\nfour\r\nfive\r\nsix\r\nseven\r\n';

/** The texts of the user's drafts, as the server has them. */
async function drafts(page: Page, repo: TestRepo): Promise<string[]> {
  const route = `api/v1/repos/default/${repo.name}/drafts`;
  const list = (await (await page.request.get(route)).json()) as { drafts: { id: string }[] };
  return Promise.all(list.drafts.map(async ({ id }) => (await page.request.get(`${route}/${id}`)).text()));
}

/** Ends a page without letting it send another byte. */
async function crash(page: Page): Promise<void> {
  await page.evaluate(() => (window.fetch = () => new Promise(() => undefined)));
  await page.close();
}

/** Saves behind the editor's back, as an admin who has broken its lock. */
async function interfere(repo: TestRepo, content: string): Promise<void> {
  await expect.poll(() => repo.locks()).toHaveLength(1);
  await repo.call('DELETE', 'locks/a.txt?force=true');
  await repo.change({ op: 'put', path: 'a.txt', content, if_match: '*' });
}

test.describe('on two nodes', () => {
  test.beforeEach(async ({ repo, ana }) => {
    await repo.create({ 'a.txt': lines });
    await openFile(ana, repo.page('a.txt'));
  });

  test('typing that never pauses reaches the server, and comes back on another computer', async ({
    repo,
    ana,
    browse,
    nodes,
  }) => {
    let typed = '';
    while ((await drafts(ana, repo)).length === 0) {
      await ana.keyboard.type('x');
      typed += 'x';
    }
    await expect.poll(() => drafts(ana, repo)).toEqual([typed + lines]);
    await crash(ana);
    const { locks } = await repo.call<{ locks: { expires: string }[] }>('GET', 'locks');
    expect(locks.map(({ expires }) => Date.parse(expires) < Date.now() + 60_000)).toEqual([true]);

    const home = await browse(nodes.b, 'ana');
    await openFile(home, repo.page('a.txt'));
    await expect(home.getByText('Your draft is back')).toBeVisible();
    await expectAccessible(home);
    await save(home);
    expect(repo.text('a.txt')).toBe(typed + lines);
    await expect.poll(async () => [await drafts(home, repo), await repo.locks()]).toEqual([[], []]);
  });

  test('a draft is private, follows a move, and can be discarded', async ({ repo, ana, ben }) => {
    await ana.keyboard.type('secret ');
    await link(ana, repo.name).click();
    await expect.poll(() => repo.locks()).toEqual([]);
    await expect(button(ana, 'Discard the draft of a.txt')).toBeVisible();
    await repo.change({ op: 'move', from: 'a.txt', path: 'b.txt' });
    await openFile(ben, repo.page('b.txt'));
    await expect(editor(ben)).not.toContainText('secret');

    await button(ana, 'Discard the draft of b.txt').click();
    await button(ana, 'Discard').click();
    await expect(ana.getByText('Your drafts')).toBeHidden();
    expect(await drafts(ana, repo)).toEqual([]);
  });

  test('changes elsewhere in the file are merged under the cursor, and undo spares them', async ({
    repo,
    ana,
  }) => {
    for (let line = 1; line < 4; line++) await ana.keyboard.press('ArrowDown');
    await ana.keyboard.type('my ');
    const theirs = lines.replace('one', 'ONE').replace('seven', 'SEVEN\nEIGHT');
    await interfere(repo, theirs);
    await expect(ana.getByText('merged with yours')).toBeVisible();
    await ana.keyboard.type('own ');
    await save(ana);
    expect(repo.text('a.txt')).toBe(theirs.replace('four', 'my own four'));

    for (let step = 0; step < 5; step++) await ana.keyboard.press('Control+z');
    await save(ana);
    expect(repo.text('a.txt')).toBe(theirs);
  });

  test('real conflicts are shown side by side, and settled by keyboard', async ({ repo, ana }) => {
    await ana.keyboard.type('my ');
    for (let line = 1; line < 7; line++) await ana.keyboard.press('ArrowDown');
    await ana.keyboard.press('Home');
    await ana.keyboard.type('my ');
    await interfere(
      repo,
      lines.replace('one', 'their one').replace('four', 'FOUR').replace('seven', 'their seven'),
    );
    await expect(ana.getByRole('alert')).toContainText('the same lines');
    await ana.keyboard.press('Control+s');

    const first = ana.getByRole('group', { name: 'Conflict 1, near line 1' });
    await expect(first.locator('.lines')).toHaveText(['my one', 'their one']);
    await expectAccessible(ana);
    // Saving too early leads to the first open choice.
    for (const key of ['Control+s', 'ArrowDown', 'Control+s', 'ArrowDown', 'ArrowDown', 'Control+s'])
      await ana.keyboard.press(key);
    await expect(ana.getByText('Saved', { exact: true })).toBeVisible();
    expect(repo.text('a.txt')).toBe(
      'their one\r\ntwo\r\nthree\r\nFOUR\r\nfive\r\nsix\r\nmy seven\r\ntheir seven\r\n',
    );
  });

  test('the text of a deleted file is found again, and brings the file back', async ({ repo, ana }) => {
    await ana.keyboard.type('kept ');
    await expect(ana.getByText('you hold the lock')).toBeVisible();
    await repo.call('DELETE', 'locks/a.txt?force=true');
    await repo.change({ op: 'put', path: 'other.txt', content: '' }, { op: 'delete', path: 'a.txt' });
    await expect(ana.getByRole('alert')).toContainText('This file was deleted');
    await expect(ana.getByText('Draft kept')).toBeVisible();

    await ana.reload();
    await link(ana.getByRole('region', { name: 'Your drafts' }), 'a.txt').click();
    await button(ana, 'Create it again with my text').click();
    await expect(ana).toHaveURL(/a\.txt\?ref=main$/);
    expect(repo.text('a.txt')).toBe(`kept ${lines}`);
  });

  test('typing and saving offline is said to be at risk, and arrives once the network is back', async ({
    repo,
    ana,
  }) => {
    await ana.context().setOffline(true);
    await ana.keyboard.type('saved ');
    await ana.keyboard.press('Control+s');
    await ana.keyboard.type('drafted ');
    await expect(ana.getByRole('alert')).toContainText('Keep this page open');
    const warned = ana.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await ana.close({ runBeforeUnload: true });
    await warned;

    await ana.context().setOffline(false);
    await expect.poll(() => repo.text('a.txt')).toBe(`saved ${lines}`);
    await expect.poll(() => drafts(ana, repo)).toEqual([`saved drafted ${lines}`]);
    await expect(ana.getByRole('alert')).toBeHidden();
  });

  test('a draft and an unsent comment both come back', async ({ ana }) => {
    await ana.keyboard.type('draft ');
    await ana.getByLabel('Write a comment').fill('Half a thought');
    await expect(ana.getByText('Draft kept on the server')).toBeVisible();
    await ana.reload();
    await expect(editor(ana)).toContainText('draft one');
    await expect(ana.getByLabel('Write a comment')).toHaveValue('Half a thought');
  });

  test('what was typed offline outlives its page', async ({ repo, ana }) => {
    await ana.context().setOffline(true);
    await ana.keyboard.type('offline ');
    await expect(ana.getByRole('alert')).toContainText('has not reached the server');
    await ana.close();

    await ana.context().setOffline(false);
    const next = await ana.context().newPage();
    await openFile(next, repo.page('a.txt'));
    await save(next);
    expect(repo.text('a.txt')).toBe(`offline ${lines}`);
    expect(await next.evaluate(() => JSON.stringify(localStorage))).not.toContain('offline');
  });

  test('a save whose outcome is unknown is made once, and is no conflict with later typing', async ({
    repo,
    ana,
  }) => {
    await ana.evaluate(() => {
      const send = fetch;
      window.fetch = async (url, options) => {
        const answer = await send(url, options);
        if (options?.method !== 'PUT' || typeof url !== 'string' || !url.includes('/files/')) return answer;
        window.fetch = send;
        return Response.json({ code: 'outcome_unknown' }, { status: 503 });
      };
    });
    await ana.keyboard.type('first ');
    await ana.keyboard.press('Control+s');
    await ana.keyboard.type('second ');
    await save(ana);
    expect(repo.text('a.txt')).toBe(`first second ${lines}`);
    expect(repo.git('rev-list', '--count', 'main').toString()).toBe('3\n');
  });

  test('a save that a node never answers is sent again', async ({ repo, ana }) => {
    await ana.evaluate(() => {
      const send = fetch;
      const timeout = AbortSignal.timeout.bind(AbortSignal);
      // The editor's patience runs out ten times as fast.
      AbortSignal.timeout = (ms) => timeout(Math.ceil(ms / 10));
      window.fetch = (url, options) => {
        if (options?.method !== 'PUT' || typeof url !== 'string' || !url.includes('/files/'))
          return send(url, options);
        window.fetch = send;
        return new Promise((_, reject) => options.signal?.addEventListener('abort', reject));
      };
    });
    await ana.keyboard.type('patient ');
    await ana.keyboard.press('Control+s');
    await expect(ana.getByText('Saved', { exact: true })).toBeVisible({ timeout: 30_000 });
    expect(repo.text('a.txt')).toBe(`patient ${lines}`);
  });

  test('signing out at once keeps the draft and frees the lock', async ({ repo, browse, nodes }) => {
    const page = await browse(nodes.b);
    await page.goto(repo.page('a.txt'));
    await signIn(page, 'ben');
    await expectEditable(page);
    await editor(page).pressSequentially('mine ');
    await choose(page, 'Account of ben', 'Sign out');
    await expect(button(page, 'Sign in')).toBeVisible();
    expect(await repo.locks()).toEqual([]);
    await signIn(page, 'ben');
    await expect(button(page, 'Account of ben')).toBeVisible();
    expect(await drafts(page, repo)).toEqual([`mine ${lines}`]);
  });
});

test('when a node dies mid-edit, the editor carries on through the balancer', async ({ balanced }) => {
  const { page, repo, killA } = balanced;
  await repo.create({ 'a.txt': 'rate' });
  await openFile(page, repo.page('a.txt'));
  await page.keyboard.type('before ');
  await expect(page.getByText('you hold the lock')).toBeVisible();
  await Promise.all([page.keyboard.press('Control+s'), killA()]);
  await page.keyboard.type('after ');
  await expect.poll(() => drafts(page, repo)).toEqual(['before after rate']);
  await save(page);
  expect(repo.text('a.txt')).toBe('before after rate');

  await expect.poll(() => repo.locks()).toEqual([]);
  await repo.change({ op: 'put', path: 'a.txt', content: 'still live', if_match: '*' });
  await expect(editor(page)).toHaveText('still live');
});

test('while a node hangs, each draft gets through to the other', async ({ balanced }) => {
  const { page, repo, hangA } = balanced;
  await repo.create({ 'a.txt': '' });
  await openFile(page, repo.page('a.txt'));
  hangA();
  // More than the browser has connections.
  for (const digit of '12345678') {
    await page.keyboard.type(digit);
    await expect(page.getByText('Draft kept on the server')).toBeVisible();
  }
});

test('an odd name, branch, spelling and encoding make no difference to locks, drafts and merging', async ({
  repo,
  ana,
  ben,
}) => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const [path, ref] = ['a%3A #?+/a\u0307.txt', 'fix#1/期日'];
  await repo.create({ [path]: utf16(lines) });
  await repo.call('POST', 'branches', { name: ref, from: 'main' });
  const address = (spelling: string) =>
    `${repo.page(path.normalize(spelling))}?ref=${encodeURIComponent(ref)}`;

  await openFile(ana, address('NFC'));
  await openFile(ben, address('NFD'));
  await expect(ben.getByText('ana is viewing')).toBeVisible();
  await ana.keyboard.type('é ');
  await expect(ben.getByText('Locked by ana', { exact: true })).toBeVisible();
  await link(ana, repo.name).click();
  await expectEditable(ben);
  await ben.keyboard.press('Control+End');
  await ben.keyboard.type('ü');
  await save(ben);

  await openFile(ana, address('NFD'));
  await save(ana);
  expect(repo.git('cat-file', 'blob', `${ref}:${path}`)).toEqual(utf16(`é ${lines}ü`));
});

test('a text that is kept in large-file storage merges like any other', async ({ repo, ana }) => {
  await repo.create({ '.gitattributes': '*.txt filter=lfs diff=lfs merge=lfs -text\n' });
  await repo.create({ 'a.txt': lines });
  await openFile(ana, repo.page('a.txt'));
  await ana.keyboard.type('my ');
  await interfere(repo, `${lines}eight`);
  await expect(ana.getByText('merged with yours')).toBeVisible();
  await save(ana);
  const saved = await ana.request.get(`api/v1/repos/default/${repo.name}/files/a.txt`);
  expect(await saved.text()).toBe(`my ${lines}eight`);
});
