import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { test } from './support/balanced';
import { button, choose, link, submit } from './support/ui';

test('an operator finds, limits, suspends, deletes and erases a tenant', async ({
  balanced: { page, b },
}) => {
  for (let i = 0; i < 9; i++) await asAdmin(b, 'POST', 'tenants', { name: `a${i}` });
  await page.goto('./');
  await expect(page.getByText('And 2 more tenants')).toBeVisible();
  await page.getByLabel('Find a tenant').fill('def');
  await expect(link(page, 'work')).toBeVisible();

  await choose(page, 'Operate', 'Tenants');
  await expect(page.getByText('10 tenants')).toBeVisible();
  await page.getByLabel('Find a tenant').fill('DEF');
  await expect(page.getByRole('list', { name: 'Tenants' }).getByRole('listitem')).toHaveCount(1);
  await expectAccessible(page);
  await link(page, 'default').click();

  await page.getByLabel('Storage quota').fill('lots');
  await button(page, 'Save policy').click();
  await expect(page.getByRole('alert')).toContainText('Storage quota must be a size');
  await asAdmin(b, 'PATCH', 'tenants/default', { max_transfers: 50 });
  await page.getByLabel('Storage quota').fill('1.5 gib');
  await button(page, 'Save policy').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  expect(await asAdmin(b, 'GET', 'tenants/default')).toMatchObject({
    max_retained_bytes: 3 * 2 ** 29,
    max_transfers: 50,
  });
  await expectAccessible(page);

  await link(page, 'Usage').click();
  await expect(page.getByRole('figure').first()).toContainText('of 1.5 GiB');
  const requests = page.getByRole('slider', { name: 'Requests over time', exact: true });
  await requests.press('Home');
  await expect(requests).toHaveAttribute('aria-valuetext', /: 0$/);
  await expectAccessible(page);

  await link(page, 'Policy').click();
  await button(page, 'Suspend tenant').click();
  await submit(page, 'Suspend');
  await expect(page.getByText('Suspended. Its data is kept')).toBeVisible();
  for (const [action, confirm, then] of [
    ['Delete tenant', 'Delete', 'Restore tenant'],
    ['Restore tenant', 'Restore', 'Resume tenant'],
    ['Delete tenant', 'Delete', 'Erase now'],
    ['Erase now', 'Erase', 'New tenant'],
  ] as const) {
    await button(page, action).click();
    await submit(page, confirm, confirm === 'Restore' ? {} : { 'Type its name to confirm': 'default' });
    await expect(button(page, then)).toBeVisible();
  }
  await expect(() => expect(asAdmin(b, 'GET', 'tenants/default')).rejects.toThrow('404')).toPass();
});

test('an open page follows its repository again once the tenant is resumed', async ({
  balanced: { page, repo, b },
}) => {
  await repo.create({ 'first.txt': '1' });
  const files = page.getByRole('list', { name: 'Files' });
  await page.goto(repo.page());
  await expect(files).toContainText('first.txt');
  await asAdmin(b, 'PATCH', 'tenants/default', { state: 'suspended' });
  await expect(page.getByRole('alert').first()).toContainText('suspended');

  await asAdmin(b, 'PATCH', 'tenants/default', { state: 'active' });
  await expect(page.getByRole('alert')).toHaveCount(0, { timeout: 30_000 });
  await repo.create({ 'second.txt': '2' });
  await expect(files).toContainText('second.txt');
});

test('an editor can read the policy, and is offered nothing else', async ({ ana }) => {
  await ana.goto('./');
  await link(ana, 'Policy').click();
  await expect(ana.getByText('Only an operator can change it.')).toBeVisible();
  await expect(ana.getByRole('navigation', { name: 'Parts of the tenant' }).getByRole('link')).toHaveText([
    'Policy',
  ]);
});
