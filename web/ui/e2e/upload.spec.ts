import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, type Locator, type Page } from '@playwright/test';
import { partBytes } from '../src/upload/plan';
import { expectAccessible } from './support/accessible';
import type { TestRepo } from './support/api';
import { test } from './support/balanced';
import { button, choose, link, submit } from './support/ui';

const tray = (page: Page) => page.getByRole('region', { name: 'Uploads' });

/** Writes a file on the user's computer, and returns its path. */
function local(name: string, content: string | Buffer): string {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Drags files and folders in from the desktop, as the operating system does. */
async function drop(target: Locator, ...files: string[]): Promise<void> {
  await target.hover({ trial: true });
  const { x = 0, y = 0 } = (await target.boundingBox()) ?? {};
  const browser = await target.page().context().newCDPSession(target.page());
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await browser.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
}

async function pick(page: Page, open: () => Promise<void>, ...files: string[]): Promise<void> {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), open()]);
  await chooser.setFiles(files);
}

const upload = (page: Page, ...files: string[]) =>
  pick(page, () => choose(page, 'Upload', 'Files or a ZIP'), ...files);

async function download(page: Page, start: () => Promise<void>): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), start()]);
  const path = test.info().outputPath(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

test('dropped files and folders arrive in one commit, also on a folder’s row', async ({ repo, ana, ben }) => {
  for (const page of [ana, ben]) await page.goto(repo.page());
  const many = Array.from({ length: 120 }, (_, i) => `project/many/${i}.txt`);
  const odd = ['project/50% "é" #1.txt', 'project/empty file'];
  for (const name of [...many, 'project/.git/HEAD']) local(name, name);
  odd.forEach((name, i) => local(name, i === 0 ? 'a\r\nb' : ''));
  mkdirSync(test.info().outputPath('project/nothing'));

  await drop(
    ana.getByText('This repository is empty'),
    test.info().outputPath('project'),
    local('top.txt', 'top'),
  );
  await expect(tray(ana)).toContainText('Uploaded 123 files');
  await expect(tray(ana)).toContainText('Left out: project/.git');
  await expectAccessible(ana);
  await expect(link(ben, 'top.txt')).toBeVisible();
  expect(repo.paths().sort()).toEqual([...many, ...odd, 'project/nothing/.cairnkeep', 'top.txt'].sort());
  expect(repo.text(odd[0] ?? '')).toBe('a\r\nb');
  expect(repo.git('rev-list', '--count', 'main').toString()).toBe('1\n');

  await drop(link(ben, 'project'), local('inside.txt', 'in'));
  await expect(tray(ben)).toContainText('Uploaded 1 file');
  expect(repo.text('project/inside.txt')).toBe('in');
});

test('a file that exists is replaced only when the user says so', async ({ repo, ana }) => {
  await repo.create({ 'docs/café.txt': 'old' });
  local('docs/cafe\u0301.txt', 'new');
  local('docs/b.txt', 'b');
  await ana.goto(repo.page());
  const send = () => pick(ana, () => choose(ana, 'Upload', 'A folder'), test.info().outputPath('docs'));

  await send();
  await expect(tray(ana)).toContainText('already exists');
  await button(tray(ana), 'Skip').click();
  await expect(tray(ana)).toContainText('Uploaded 1 file');
  expect([repo.text('docs/café.txt'), repo.text('docs/b.txt')]).toEqual(['old', 'b']);

  await send();
  await button(tray(ana), 'Replace').click();
  await expect(tray(ana)).toContainText('Uploaded 2 files');
  expect([repo.paths(), repo.text('docs/café.txt')]).toEqual([['docs/b.txt', 'docs/café.txt'], 'new']);
});

test('an upload onto a locked path names the holder, and can be tried again', async ({ repo, ana }) => {
  await repo.create({ 'a.txt': '' });
  await repo.call('PUT', 'locks/b.bin');
  await ana.goto(repo.page());
  await upload(ana, local('b.bin', randomBytes(partBytes)));
  await expect(tray(ana)).toContainText('locked by admin');
  await repo.call('DELETE', 'locks/b.bin');
  await button(tray(ana), 'Try again').click();
  await expect(link(ana, 'b.bin')).toBeVisible();
});

test('a file that changes on the computer after it was chosen is not sent, and the user is told', async ({
  repo,
  ana,
}) => {
  await repo.create({ 'a.txt': 'old' });
  await ana.goto(repo.page());
  const file = local('a.txt', 'chosen');
  await upload(ana, file);
  await expect(tray(ana)).toContainText('already exists');
  writeFileSync(file, 'saved again since');
  utimesSync(file, 1, 1);
  await button(tray(ana), 'Replace').click();
  await expect(tray(ana)).toContainText('changed or moved on your computer');
  expect(repo.text('a.txt')).toBe('old');
});

test('a folder and a selection come down as ZIPs, which go up unpacked or whole', async ({
  repo,
  ana,
  ben,
}) => {
  await repo.create({ 'docs/a+b.txt': 'a', 'docs/sub/é.txt': 'e', 'docs/c.txt': 'c', 'in/c.txt': 'old' });
  await ana.goto(repo.page('docs'));
  const whole = await download(ana, () => choose(ana, 'More actions', 'Download as ZIP'));
  await ben.goto(repo.page('in'));
  await upload(ben, whole);
  await submit(ben, 'Upload');
  await expect(tray(ben)).toContainText('already exist');
  expect(repo.paths().filter((path) => path.startsWith('in/'))).toEqual(['in/c.txt']);
  await button(tray(ben), 'Replace').click();
  await expect(tray(ben)).toContainText('Uploaded 3 files');
  expect(repo.git('rev-parse', 'main:in')).toEqual(repo.git('rev-parse', 'main:docs'));

  await ana.getByLabel('Select a+b.txt').check();
  await ana.getByLabel('Select sub').check();
  const some = await download(ana, () => link(ana, 'Download').click());
  await link(ana, repo.name).click();
  await upload(ana, some);
  await submit(ana, 'Upload');
  await expect(link(ana, 'sub')).toBeVisible();
  expect(repo.paths().filter((path) => !/^(docs|in)\//.test(path))).toEqual(['a+b.txt', 'sub/é.txt']);

  await upload(ana, some);
  await ana.getByLabel('Keep it as one ZIP file').check();
  await submit(ana, 'Upload');
  await expect(link(ana, 'docs.zip')).toBeVisible();
  expect(repo.git('rev-parse', 'main:docs.zip')).toEqual(execFileSync('git', ['hash-object', some]));
});

test.describe('a large file', () => {
  const content = randomBytes(2 * partBytes + 1000);
  const blobId = createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
  const storedId = (repo: TestRepo) => repo.git('rev-parse', 'main:film.raw').toString().trim();
  const secondPart = new RegExp(`/uploads/.*offset=${partBytes}$`);

  function watchOffsets(page: Page): number[] {
    const offsets: number[] = [];
    page.on('request', (request) => {
      const offset = /\/uploads\/.*offset=(\d+)/.exec(request.url())?.[1];
      if (offset) offsets.push(Number(offset));
    });
    return offsets;
  }

  test('carries on when a node dies in the middle of it', async ({ balanced: { page, repo, killA } }) => {
    const offsets = watchOffsets(page);
    await page.route(
      secondPart,
      async (route) => {
        await killA();
        await route.abort('connectionreset');
      },
      { times: 1 },
    );
    await page.goto(repo.page());
    await upload(page, local('film.raw', content));
    await expect(tray(page)).toContainText('Uploaded 1 file', { timeout: 45_000 });
    expect(offsets).toEqual([0, partBytes, partBytes, 2 * partBytes]);
    expect(storedId(repo)).toBe(blobId);
  });

  test('carries on after a reload, with that file and no other', async ({ repo, ana }) => {
    const file = local('film.raw', content);
    await ana.route(secondPart, () => undefined, { times: 1 });
    await ana.goto(repo.page());
    await Promise.all([ana.waitForRequest(secondPart), upload(ana, file)]);
    await expect(tray(ana).getByRole('progressbar')).toHaveAttribute('value', String(partBytes));
    await ana.reload();
    const offsets = watchOffsets(ana);
    await expect(tray(ana)).toContainText('stopped at 16 MiB of 32 MiB');

    await pick(ana, () => button(ana, 'Carry on').click(), local('other/film.raw', 'another'));
    await expect(tray(ana)).toContainText('That is another file');
    await pick(ana, () => button(ana, 'Carry on').click(), file);
    await expect(tray(ana)).toContainText('Uploaded 1 file', { timeout: 45_000 });
    expect(offsets).toEqual([partBytes, 2 * partBytes]);
    expect(storedId(repo)).toBe(blobId);
    await ana.reload();
    await expect(link(ana, 'film.raw')).toBeVisible();
    await expect(tray(ana)).toBeHidden();
  });
});

for (const [kind, size] of [
  ['small', 10],
  ['large', partBytes + 1],
] as const) {
  test(`a ${kind} file whose save was answered too late is saved once`, async ({ repo, ana }) => {
    await ana.route(
      /\/(files\/a.raw|commits)$/,
      async (route) => {
        // Playwright cannot read a body that comes from the disk.
        await route.fetch(
          kind === 'small' ? { postData: Buffer.alloc(size, 1) } : { postData: route.request().postData() },
        );
        await route.abort('connectionreset');
      },
      { times: 1 },
    );
    await ana.goto(repo.page());
    await upload(ana, local('a.raw', Buffer.alloc(size, 1)));
    await expect(tray(ana)).toContainText('Uploaded 1 file', { timeout: 45_000 });
    expect(repo.git('rev-list', '--count', 'main').toString()).toBe('1\n');
  });
}
