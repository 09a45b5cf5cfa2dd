import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { sample } from './support/sample';
import { button, choose, save } from './support/ui';

const cell = (page: Page, name: string) => page.getByRole('gridcell', { name, exact: true });

async function openTable(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await expect(button(page, 'Row')).toBeVisible();
  await expect(page.getByRole('grid')).toBeFocused();
}

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

for (const [encoding, separator] of [
  ['utf8', ';'],
  ['utf16le', '\t'],
] as const) {
  test(`by keyboard, only the edited cells' bytes change in ${encoding}`, async ({ repo, ana, ben }) => {
    const file = (rate: string, note: string) =>
      Buffer.from(
        `\ufeffCafé|Rate|Note\r\n"A"|${rate}|"two\nlines"\r\nB| 2,5 |${note}`.replaceAll('|', separator),
        encoding,
      );
    await repo.create({ 'r.csv': file('"1,5"', '') });
    await openTable(ben, repo.page('r.csv'));
    await openTable(ana, repo.page('r.csv'));
    await press(ana, 'ArrowDown', 'ArrowRight', '1');
    await expect.poll(() => repo.locks()).toEqual(['ana r.csv']);
    await expect(button(ben, 'Row')).toBeHidden();
    await press(ana, ',', '7', 'Enter', 'x', 'Escape', 'ArrowRight');
    await ana.keyboard.type('5" nail');
    await expectAccessible(ana);
    await save(ana);
    expect(repo.git('cat-file', 'blob', 'main:r.csv')).toEqual(file('"1,7"', '"5"" nail"'));
    await expect(cell(ben, '1,7')).toBeVisible();
  });
}

test('typing stays in its cell when a colleague adds a row above it', async ({ repo, ana }) => {
  await repo.create({ 'r.csv': 'h,i\na,1\nb,2\nc,3\n' });
  await openTable(ana, repo.page('r.csv'));
  await press(ana, 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
  await repo.change({ op: 'put', path: 'r.csv', content: 'h,i\nnew,0\na,1\nb,2\nc,3\n', if_match: '*' });
  await expect(cell(ana, 'new')).toBeVisible();
  await press(ana, '5');
  await save(ana);
  expect(repo.text('r.csv')).toBe('h,i\nnew,0\na,1\nb,2\nc,35\n');
});

test('Esc leaves a short row as short as it was', async ({ repo, ana }) => {
  await repo.create({ 'r.csv': 'a,b,c\nd\ne,f,g\n' });
  await openTable(ana, repo.page('r.csv'));
  await press(ana, 'ArrowDown', 'End', 'x', 'Escape', 'ArrowDown', 'y');
  await save(ana);
  expect(repo.text('r.csv')).toBe('a,b,c\nd\ne,f,y\n');
});

test('rows and columns are added, deleted, pasted into and undone, on a phone', async ({ repo, ana }) => {
  await repo.create({ 'r.csv': 'a,"b"\r\nc,d\r\n' });
  await ana.setViewportSize({ width: 375, height: 667 });
  await openTable(ana, repo.page('r.csv'));
  await choose(ana, 'Column', 'Add a column to the right');
  await choose(ana, 'Row', 'Add a row below');
  await expect(ana.getByRole('grid')).toBeFocused();
  await ana.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', '1,5\t2\r\n3\t4\r\n');
    document.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  });
  await save(ana);
  expect(repo.text('r.csv')).toBe('a,,"b"\r\n,"1,5",2\r\nc,3,4\r\n');

  await cell(ana, 'c').click();
  await choose(ana, 'Row', 'Delete this row');
  await expect(cell(ana, 'c')).toBeHidden();
  await button(ana, 'Undo').click();
  await cell(ana, 'c').click();
  await choose(ana, 'Column', 'Delete this column');
  await save(ana);
  expect(repo.text('r.csv')).toBe(',"b"\r\n"1,5",2\r\n3,4\r\n');
  expect(await ana.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test('a table of 400,000 rows draws only what is in sight, and is edited at its end', async ({
  repo,
  ana,
}) => {
  const text = Array.from({ length: 400_000 }, (_, row) => `r${row},${row % 7}\n`).join('');
  await repo.create({ 'big.csv': text });
  await openTable(ana, repo.page('big.csv'));
  await press(ana, 'Control+End', '9', 'Enter');
  await expect(cell(ana, 'r399999')).toBeInViewport();
  expect(await ana.getByRole('gridcell').count()).toBeLessThan(200);
  await save(ana);
  await ana.getByLabel('Find in the table').fill('r200000');
  await press(ana, 'Enter');
  await expect(cell(ana, 'r200000')).toBeInViewport();
  expect(repo.git('diff', '-U0', 'main^', 'main').toString()).toMatch(
    /@@ -400000 .*\n-r399999,5\n\+r399999,9\n$/,
  );
});

test('an unclosed quote stops editing and names its row', async ({ repo, ana }) => {
  await repo.create({ 'r.csv': 'a,b\nc,"d\ne,f\n' });
  await ana.goto(repo.page('r.csv'));
  await expect(ana.getByText('Row 2 opens a quotation mark')).toBeVisible();
  await expect(button(ana, 'Row')).toBeHidden();
});

test('a workbook shows its sheets, and a damaged one says what to do', async ({ repo, ben }) => {
  const book = sample('rates/repayments.xlsx');
  await repo.create({ 'r.xlsx': book, 'bad.xlsx': book.subarray(0, 3000) });
  await ben.goto(repo.page('r.xlsx'));
  await expect(cell(ben, '5.90%')).toBeVisible();
  await button(ben, 'Schedule').click();
  await expect(cell(ben, '1 Feb 2027')).toBeVisible();
  await expectAccessible(ben);
  await ben.goto(repo.page('bad.xlsx'));
  await expect(ben.getByRole('alert')).toContainText('damaged, or is not a workbook. Download it');
});
