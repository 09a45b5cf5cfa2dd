import { expect } from '@playwright/test';
import { test } from './support/fixtures';
import { editor, expectEditable, link, openFile, save } from './support/ui';

const utf8 = (text: string) => Buffer.from(text);
const utf16le = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
const utf16be = (text: string) => utf16le(text).swap16();

/** Each file's content, with "^" where the test types a letter. */
const cases: Record<string, [string, (text: string) => Buffer]> = {
  'crlf.txt': ['^a\r\nb\r\n', utf8],
  'mixed.txt': ['^a\r\nb\nc\rd\r\n\n', utf8],
  'bom.txt': ['\ufeff^é\r\n', utf8],
  'le.txt': ['^é😀\r\nb', utf16le],
  'be.txt': ['^é😀\nb', utf16be],
  'edges.txt': ['^\n  a\n\n', utf8],
  'no-newline.html': ['^<a>', utf8],
  'empty.txt': ['^', utf8],
  'cut.txt': [`^${'a'.repeat(511)}é${'a'.repeat(510)}é${'a'.repeat(7166)}é`, utf8],
};

test('only the typed letter changes', async ({ repo, ana }) => {
  const entries = Object.entries(cases);
  await repo.create(
    Object.fromEntries(entries.map(([path, [text, as]]) => [path, as(text.replace('^', ''))])),
  );
  await ana.goto(repo.page());
  for (const [path, [text, as]] of entries) {
    await link(ana, path).click();
    await expect(editor(ana)).toBeFocused();
    await ana.keyboard.type('x');
    await save(ana);
    expect(repo.git('cat-file', 'blob', `main:${path}`), path).toEqual(as(text.replace('^', 'x')));
    await ana.goBack();
  }
});

test('a new line gets the file’s ending, and a file can be emptied', async ({ repo, ana }) => {
  await repo.create({ 'a.js': 'a\r\nb\r\n' });
  await openFile(ana, repo.page('a.js'));
  await ana.keyboard.type('f("\n');
  await save(ana);
  expect(repo.text('a.js')).toBe('f("\r\na\r\nb\r\n');

  await ana.keyboard.press('Control+a');
  await ana.keyboard.press('Delete');
  await save(ana);
  expect(repo.text('a.js')).toBe('');
});

test('what is not UTF-8 text is never offered for editing', async ({ repo, ana }) => {
  await repo.create({
    'latin1.txt': Buffer.from([0x61, 0xe9, 0x0a]),
    'data.bin': Buffer.from([1, 0, 2]),
    'dot.gif': Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64'),
  });
  await ana.goto(repo.page('latin1.txt'));
  await expect(ana.getByText('not valid UTF-8')).toBeVisible();
  await expect(editor(ana)).toHaveText('aé');
  await expectEditable(ana, false);

  await ana.goto(repo.page('data.bin'));
  const download = ana.waitForEvent('download');
  await link(ana, 'Save it to your computer').click();
  expect((await download).suggestedFilename()).toBe('data.bin');

  await ana.goto(repo.page('dot.gif'));
  await expect(ana.getByAltText('dot.gif')).toHaveJSProperty('naturalWidth', 1);
});
