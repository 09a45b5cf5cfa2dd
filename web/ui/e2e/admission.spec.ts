import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { test } from './support/balanced';
import { link } from './support/ui';

test('refusals on any node show on the tenant’s page and to operators', async ({ balanced: { page, b } }) => {
  await asAdmin(b, 'POST', 'tenants', { name: 'chatty' });
  await page.goto('admin/tenants/chatty');
  await link(page, 'Admission').click();
  const decisions = page.getByRole('region', { name: 'Refused and slowed requests' });
  await expect(decisions).toContainText('No request has met a limit lately.');

  await asAdmin(b, 'PATCH', 'tenants/chatty', { max_requests: 1 });
  await Promise.allSettled(Array.from({ length: 10 }, () => asAdmin(b, 'GET', 'repos/chatty')));
  await page.reload();
  await expect(decisions.getByRole('listitem')).toContainText([/requests a second.*admin.*Refused/]);
  await expectAccessible(page);

  await page.goto('admin/nodes');
  await expect(decisions).toContainText('admin in chatty');
});

test('a page that needs more requests than the ceiling allows at once still opens', async ({
  balanced: { page, repo, b },
}) => {
  await repo.create({ 'rate.txt': 'rate 4' });
  await asAdmin(b, 'PATCH', 'tenants/default', { max_requests: 2 });
  await page.goto(repo.page('rate.txt'));
  await expect(page.getByText('rate 4')).toBeVisible({ timeout: 40_000 });
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a page says why it waits', async ({ balanced: { page, repo } }) => {
  await repo.create({ 'rate.txt': 'rate 4' });
  await page.route('**/api/v1/repos/*/*/stat/**', (route) =>
    route.fulfill({ status: 429, headers: { 'Retry-After': '1' }, json: { code: 'over_limit' } }),
  );
  await page.goto(repo.page('rate.txt'));
  await expect(page.getByText('Too many requests at the moment')).toBeVisible();
  await page.unrouteAll({ behavior: 'wait' });
  await expect(page.getByText('rate 4')).toBeVisible();
});
