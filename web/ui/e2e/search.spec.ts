import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { button, editor, link, search, submit } from './support/ui';

const hits = (page: Page) => page.getByRole('list', { name: 'Results' }).getByRole('listitem');

test('results come as one types, narrow by facets, and open at the line', async ({ repo, ben }) => {
  await repo.create({
    'rates.csv': 'grade;rate\r\nA;4\r\nplatypus;9\r\n',
    'rules/fee.drl': `${'// filler\n'.repeat(200)}rule "Platypus fee"\nend\n`,
    'other.txt': 'nothing here',
  });
  await repo.call('PATCH', 'notes/rules/fee.drl', { add_tags: ['pricing'] });
  await ben.goto(repo.page());
  await expect(link(ben, 'other.txt')).toBeVisible();
  await ben.keyboard.press('/');
  await ben.keyboard.type('platyp');
  await expect(hits(ben)).toHaveCount(2);
  await expectAccessible(ben);

  await ben.getByRole('group', { name: 'Tag' }).getByRole('link').click();
  await expect(hits(ben)).toHaveText([/rules\/fee.drl.*pricing.*201 rule "Platypus fee"/]);
  await ben.reload();
  await ben.locator('.found-line').click();
  await expect(editor(ben)).toBeFocused();
  await expect(ben.locator('.cm-activeLine')).toHaveText('rule "Platypus fee"');

  await ben.goBack();
  await ben.getByRole('link', { name: /^Remove tag:/ }).click();
  await link(ben, '3 platypus;9').click();
  await expect(ben.locator('.cm-activeLine')).toHaveText('platypus;9');
});

test('a search keeps to its branch, turns pages, and offers a word for a typo', async ({ repo, ana }) => {
  await repo.create(
    Object.fromEntries(Array.from({ length: 25 }, (_, i) => [`f${i}.txt`, `bandicoot ${i}`])),
  );
  await repo.call('POST', 'branches', { name: 'next' });
  await repo.call('POST', 'commits?ref=next', {
    changes: [{ op: 'put', path: 'new.txt', content: 'bandicoot' }],
  });
  await ana.goto(`${repo.page()}?ref=next`);
  await expect(link(ana, 'f0.txt')).toBeVisible();
  await search(ana, 'bandicoat ');
  await link(ana, 'bandicoot').click();
  await expect(ana.getByText('26 files')).toBeVisible();
  await link(ana, 'Next').click();
  await expect(hits(ana)).toHaveCount(6);
  await link(ana, 'Search all repositories').click();
  await expect(ana.getByText('25 files')).toBeVisible();
});

test('usages show before a delete', async ({ repo, ben }) => {
  await repo.create({ 'rates.csv': 'A;4\n', 'README.md': '# Loans\n\nSee [them](rates.csv).\n' });
  await ben.goto(repo.page());
  await ben.getByRole('checkbox', { name: 'rates.csv' }).check();
  await button(ben, 'Delete').click();
  await expect(ben.getByRole('dialog')).toContainText('1 file refers to it.');
  await expect(ben.getByRole('dialog').getByRole('listitem')).toContainText('3 See [them](rates.csv).');
  await expectAccessible(ben);
  await submit(ben, 'Delete');
  await expect.poll(() => repo.paths()).toEqual(['README.md']);
});
