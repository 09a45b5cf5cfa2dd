import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { button, choose, delay, link, submit } from './support/ui';

const details = (page: Page) => page.getByRole('complementary', { name: 'Details' });

test('tags, a description and comments show live, and follow a move', async ({ repo, ana, ben }) => {
  await repo.create({ 'rules/rate.drl': 'rate', 'other.txt': '' });
  for (const page of [ana, ben]) await page.goto(repo.page('rules/rate.drl'));

  await button(ana, 'Edit the description').click();
  await ana.keyboard.type('The <b>base</b> rate');
  await ana.keyboard.press('Control+Enter');
  await submit(ana, 'Add', { 'Add a tag': 'pricing, Q3 & Q4' });
  await submit(ana, 'Comment', { 'Write a comment': 'Is 4% right?' });
  const expectNotes = async (page: Page) => {
    for (const text of ['The <b>base</b> rate', 'pricing', 'Q3 & Q4', 'Is 4% right?'])
      await expect(details(page).getByText(text, { exact: true })).toBeVisible();
  };
  await expectNotes(ben);
  await expectAccessible(ana);

  await ben.getByLabel('Write a comment').fill('Half a thought');
  await repo.change({ op: 'move', from: 'rules', path: 'pricing-rules' });
  await expect(ben).toHaveURL(repo.page('pricing-rules/rate.drl'));
  await ben.reload();
  await expectNotes(ben);
  await expect(ben.getByLabel('Write a comment')).toHaveValue('Half a thought');

  await link(ben, 'Q3 & Q4').click();
  await expect(link(ben, 'pricing-rules/rate.drl')).toBeVisible();
  await button(ana, 'Remove the tag Q3 & Q4').click();
  await expect(ben.getByText('Nothing has this tag')).toBeVisible();
  await ben.goto(repo.page('pricing-rules'));
  await expect(link(ben.getByRole('list', { name: 'Files' }), 'pricing')).toBeVisible();
});

test('two people describe one folder, and neither text is lost unseen', async ({ repo, ana, ben }) => {
  await repo.create({ 'docs/a.txt': '' });
  for (const [page, text] of [
    [ana, 'Ana’s words'],
    [ben, 'Ben’s words'],
  ] as const) {
    await page.goto(repo.page('docs'));
    await button(page, 'Edit the description').click();
    await page.getByLabel('What is this for?').fill(text);
  }
  await submit(ana, 'Save description');
  await expect(details(ben)).toContainText('While you typed, it became: Ana’s words');
  await submit(ben, 'Replace with mine');
  await expect(details(ana)).toContainText('Ben’s words');
});

test('what is typed while a comment or a description is on its way is kept', async ({ repo, ana }) => {
  await repo.create({ 'docs/a.txt': '' });
  await ana.goto(repo.page('docs'));
  const typeAcross = async (label: string, method: string, address: RegExp) => {
    const request = await delay(ana, method, address);
    await ana.getByLabel(label).fill('First');
    await ana.keyboard.press('Control+Enter');
    await request.reached();
    await ana.keyboard.type(' second');
    await request.release();
  };

  await typeAcross('Write a comment', 'POST', /\/comments\//);
  await expect(details(ana).getByRole('listitem')).toHaveText([/First$/]);
  await expect(ana.getByLabel('Write a comment')).toHaveValue('second');

  await button(ana, 'Edit the description').click();
  await typeAcross('What is this for?', 'PATCH', /\/notes\//);
  await submit(ana, 'Save description');
  await expect(details(ana).getByRole('paragraph').first()).toHaveText('First second');
});

test('a viewer comments, and changes only their own comment', async ({ repo, browse, nodes, ana }) => {
  await repo.create({ 'a.txt': '' });
  await repo.call('POST', 'comments/', { text: 'Welcome' });
  const vera = await browse(nodes.b, 'vera');
  for (const page of [ana, vera]) await page.goto(repo.page());
  await submit(vera, 'Comment', { 'Write a comment': 'Tpyo' });
  await choose(vera, 'Actions for the comment by vera', 'Edit');
  await submit(vera, 'Save comment', { 'Your comment': 'Typo' });
  await expect(details(ana)).toContainText('editedTypo');
  await expect(details(vera).getByRole('button', { name: /by admin|description|Add/ })).toHaveCount(0);

  await choose(vera, 'Actions for the comment by vera', 'Delete');
  await submit(vera, 'Delete');
  await expect(details(ana).getByRole('listitem')).toHaveText([/Welcome/]);
});

test('the activity feed tells of each action as it happens', async ({ repo, ben }) => {
  await repo.create(Object.fromEntries(Array.from({ length: 1200 }, (_, i) => [`f${i}`, String(i)])));
  await ben.goto(repo.page());
  await link(ben, 'Activity').click();
  const stories = ben.locator('.story p');
  await expect(stories).toHaveText(['admin added 1,200 files', 'admin created the branch main']);

  await repo.change({ op: 'move', from: 'f1', path: 'one.txt' });
  await repo.call('PUT', 'locks/f2');
  await repo.call('POST', 'comments/one.txt', { text: 'Better' });
  await expect(stories).toContainText(['admin commented on one.txt', 'admin moved f1 to one.txt', '1,200']);
  await expect(stories).toHaveCount(4);
  await ben.getByLabel('Show locks').check();
  await expect(stories.nth(1)).toHaveText('admin locked f2');
  await expectAccessible(ben);

  await link(ben, 'Changes').first().click();
  await expect(ben.locator('.repo-body')).toContainText('one.txt');
  await expect(ben.locator('.repo-body')).not.toContainText('f999');
});
