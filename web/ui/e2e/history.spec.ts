import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { sample } from './support/sample';
import { button, editor, expectEditable, link, submit } from './support/ui';
import { numbers, workbook } from './support/workbook';

const put = (path: string, content: string | Buffer) => ({
  op: 'put',
  path,
  content_base64: Buffer.from(content).toString('base64'),
  if_match: '*',
});

test('history is live and crosses a rename, and shows and restores a version', async ({ repo, ben }) => {
  await repo.create({ 'old.txt': 'the first rate\n' });
  await repo.change({ op: 'move', from: 'old.txt', path: 'new.txt' });
  await ben.goto(repo.page('new.txt'));
  await link(ben, 'History').click();
  await expect(button(ben, 'Changes')).toHaveCount(2);
  await repo.change(put('new.txt', 'the <b>second rate\n'));
  await expect(button(ben, 'Changes')).toHaveCount(3);

  await button(ben, 'Changes').first().click();
  await expect(ben.locator('del')).toHaveText('first');
  await expect(ben.locator('ins')).toHaveText('<b>second');
  await expectAccessible(ben);

  await link(ben, 'View').nth(2).click();
  await expect(editor(ben)).toHaveText('the first rate');
  await expectEditable(ben, false);
  await ben.goBack();

  await button(ben, 'Restore').last().click();
  await submit(ben, 'Restore');
  await expectEditable(ben);
  expect([repo.paths(), repo.text('new.txt')]).toEqual([['new.txt'], 'the first rate\n']);
});

test('any two versions are compared, at an address that opens on another node', async ({
  repo,
  ana,
  ben,
}) => {
  await repo.create({ 'old.txt': 'limit 100\n' });
  await repo.change({ op: 'move', from: 'old.txt', path: 'new.txt' });
  await repo.change(put('new.txt', 'limit 200\n'));
  await repo.call('POST', 'branches', { name: 'kept', from: 'main' });
  await repo.change(put('new.txt', 'limit 300\n'));
  await ana.goto(`${repo.page('new.txt')}?view=history`);
  for (const at of [3, 0]) await ana.getByRole('checkbox').nth(at).press('Space');
  await link(ana, 'Compare these two').press('Enter');
  await expect(ana.locator('del, ins')).toHaveText(['100', '300']);

  await ben.goto(ana.url().replace(/^.*?\/ui\//, 'ui/'));
  await expect(ben.locator('del, ins')).toHaveText(['100', '300']);
  await ben.getByLabel('From').selectOption('kept');
  await expect(ben.locator('del, ins')).toHaveText(['200', '300']);
  await ben.reload();
  await expect(ben.locator('del, ins')).toHaveText(['200', '300']);
  await expectAccessible(ben);
});

test('a repository’s change shows tables by cell and pictures side by side', async ({ repo, ben }) => {
  const picture = sample('images/rates-by-grade.png');
  const process = sample('processes/loan-application.bpmn').toString();
  await repo.create({
    'r.csv': 'Grade;Rate\nA;5,9\nB;8,2\n',
    'r.xlsx': workbook({ Same: numbers([1]), Fees: numbers([1, 2], [3, 4]) }),
    'c.png': picture,
    'p.bpmn': process,
    'z.bin': '\0a',
  });
  await repo.change(
    put('r.csv', '\ufeffGrade;Rate\r\nS;1\r\n"A";5,9\r\nB;8,4\r\n'),
    put('r.xlsx', workbook({ Same: numbers([1]), Fees: numbers([1, 2], [3, 5]) })),
    put('c.png', Buffer.concat([picture, Buffer.from('\0')])),
    put('p.bpmn', process.replace('Declined', 'Refused')),
    put('z.bin', '\0b'),
  );
  await ben.goto(`${repo.page()}?view=compare`);
  const change = (name: string) => ben.getByRole('region', { name });
  await expect(change('r.csv').locator('del, ins')).toHaveText(['S', '1', '8,2', '8,4']);
  await expect(change('r.xlsx').locator('del, ins')).toHaveText(['4', '5']);
  await expect(change('r.xlsx')).toContainText('Same: No cell shows another value.');
  await expect(change('c.png').getByText('1440 × 560')).toHaveCount(2);
  await expect(change('z.bin')).toContainText('Open each version');
  await expect(change('p.bpmn').locator('[data-element-id="declined_label"]')).toHaveText([
    'Declined',
    'Refused',
  ]);
  await expect(change('p.bpmn').locator('[data-differs][data-element-id=declined]')).toHaveCount(2);
  await expect(change('p.bpmn').locator('[data-differs]')).toHaveCount(2);
  await expectAccessible(ben);
  await ben.setViewportSize({ width: 375, height: 667 });
  expect(await ben.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test('deleted files are listed as they go, and restored from the list or their history', async ({
  repo,
  ana,
  ben,
}) => {
  await repo.create({ 'docs/a.txt': 'back', 'docs/b.txt': 'also', 'c.txt': '' });
  await ben.goto(`${repo.page()}?view=history`);
  await link(ben, 'Deleted files').click();
  await expect(ben.getByText('No deleted files')).toBeVisible();
  await repo.change({ op: 'delete', path: 'docs' });
  await button(ben, 'Restore docs/a.txt').click();
  await expect(ben.getByText('is back')).toBeVisible();
  await expect(button(ben, 'Restore docs/a.txt')).toBeHidden();
  await expectAccessible(ben);

  await ana.goto(repo.page('docs/b.txt'));
  await link(ana, 'Look in its history').click();
  await button(ana, 'Restore').click();
  await submit(ana, 'Restore');
  await expect(editor(ana)).toHaveText('also');
  expect(repo.text('docs/a.txt')).toBe('back');
});

test('a folder is restored as a whole, unless a colleague has a file in it locked', async ({ repo, ana }) => {
  await repo.create({ 'docs/a.txt': 'a', 'other.txt': '' });
  await repo.change({ op: 'move', from: 'docs/a.txt', path: 'docs/b.txt' });
  await repo.call('PUT', 'locks/docs/b.txt');
  await ana.goto(`${repo.page('docs')}?view=history`);
  await button(ana, 'Restore').click();
  await submit(ana, 'Restore');
  await expect(ana.getByRole('alert')).toContainText('admin');
  await repo.call('DELETE', 'locks/docs/b.txt');
  await submit(ana, 'Restore');
  await expect(link(ana, 'a.txt')).toBeVisible();
  expect(repo.paths()).toEqual(['docs/a.txt', 'other.txt']);
});

test('a whole repository is restored in one save, whatever has become of its entries', async ({
  repo,
  ana,
}) => {
  await repo.create({ 'docs/a.txt': 'a', 'edited.txt': 'old', turned: '', '.hidden': '', 'same.txt': '' });
  const tree = () => repo.git('rev-parse', 'main^{tree}').toString();
  const before = tree();
  await repo.change(
    { op: 'move', from: 'docs', path: 'moved' },
    { op: 'put', path: 'edited.txt', content: 'new', if_match: '*' },
    { op: 'delete', path: '.hidden' },
    { op: 'delete', path: 'turned' },
    { op: 'put', path: 'turned/folder.txt', content: '' },
  );
  await repo.call('PUT', 'locks/same.txt');
  await ana.goto(`${repo.page()}?view=history`);
  await button(ana, 'Restore').click();
  await submit(ana, 'Restore');
  await expect(ana).toHaveURL(repo.page());
  expect([tree(), repo.git('rev-list', '--count', 'main').toString()]).toEqual([before, '3\n']);
});
