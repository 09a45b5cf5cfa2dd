import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { adminToken, asAdmin } from './support/api';
import { Cluster } from './support/cluster';
import { test } from './support/fixtures';
import { providerPassword, startProvider } from './support/provider';

test('a newcomer signs on at the provider, and an admin finds what they were refused', async ({ browse }) => {
  test.slow();
  const provider = await startProvider();
  const cluster = new Cluster();
  try {
    const { url } = await cluster.start('a', { ...provider.env, CAIRN_ADMIN_TOKEN: adminToken });
    await provider.set({ allow: [url], people: [{ login: 'zoe', name: 'Zoë Lima', groups: ['staff'] }] });
    const page = await browse(url);
    const signOn = page.getByRole('link', { name: 'Sign in with Acme ID' });

    await page.goto('sso/callback?state=stale&code=stale');
    await expect(page.getByRole('alert')).toContainText('took too long');
    await expectAccessible(page);

    await page.goto('account');
    await signOn.click();
    await page.locator('#username').fill('zoe');
    await page.locator('#password').fill(providerPassword);
    await page.locator('#password').press('Enter');
    await page.getByRole('button', { name: 'Continue' }).click();
    await expect(page).toHaveURL(`${url}account`);
    await expect(page.getByLabel('Full name')).toHaveValue('Zoë Lima');
    await expect(page.getByLabel('Current password')).toHaveCount(0);

    await page.request.delete('api/v1/session');
    await page.getByLabel('Full name').fill('Zoë L.');
    await page.getByRole('button', { name: 'Save profile' }).click();
    const [aside] = await Promise.all([page.context().waitForEvent('page'), signOn.click()]);
    await aside.getByRole('button', { name: 'Continue' }).click();
    await expect(aside.getByText('not a member of any tenant')).toBeVisible();
    await aside.close();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await expect(page.getByLabel('Full name')).toHaveValue('Zoë L.');

    await asAdmin(url, 'PUT', 'tenants/default/groups/staff', { role: 'viewer', claims: ['staff'] });
    expect((await page.request.delete('api/v1/tenants/default/members/<b>=x')).status()).toBe(403);
    await asAdmin(url, 'PATCH', 'users/zoe', { operator: true });
    await page.goto('admin/audit');
    const entries = page.getByRole('list', { name: 'Audit entries' }).getByRole('listitem');
    await expect(entries.filter({ hasText: 'sign-in.sso' })).toHaveCount(2);
    await expectAccessible(page);

    await page.goto('admin/tenants/default?tab=audit');
    await expect(entries.filter({ hasText: 'group.create' })).toHaveCount(1);
    await page.getByLabel('Kind').selectOption('Refusals');
    await page.getByRole('button', { name: 'Show' }).click();
    await expect(entries).toHaveText([/zoe refused: forbidden DELETE .*members\/<b>=x/]);
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    expect(readFileSync(await file.path(), 'utf8')).toMatch(/^\ufefftime,.*\n.*,forbidden,zoe,default,.*\n$/);
  } finally {
    await Promise.all([cluster.stop(), provider.stop()]);
  }
});
