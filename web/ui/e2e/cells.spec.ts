import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { startCells } from './support/cells';
import { test } from './support/fixtures';
import { providerPassword, startProvider } from './support/provider';
import { editor, expectEditable, link, save as saveText } from './support/ui';

test('one sign-on reaches the tenants of two cells at one address', async ({ browse }) => {
  test.slow();
  const provider = await startProvider();
  const { eu, us, stop } = await startCells(provider.env);
  try {
    const [front, far] = [eu[0].url, us[1].url];
    await provider.set({ allow: [front], people: [{ login: 'zoe', groups: ['staff'] }] });
    const save = (url: string, tenant: string, path: string) =>
      asAdmin(url, 'POST', `repos/${tenant}/of-${tenant}/commits`, {
        changes: [{ op: 'put', path, content: `The rates of ${tenant}` }],
      });
    for (const [tenant, url] of Object.entries({ acme: front, globex: far, initech: far })) {
      await asAdmin(url, 'POST', 'tenants', { name: tenant });
      await asAdmin(url, 'POST', `repos/${tenant}`, { name: `of-${tenant}` });
      await asAdmin(url, 'PUT', `tenants/${tenant}/groups/staff`, { role: 'editor', claims: ['staff'] });
      await save(url, tenant, 'rates.txt');
    }
    await asAdmin(far, 'POST', 'users', { name: 'zoe' });
    await asAdmin(far, 'PATCH', 'tenants/initech', { state: 'suspended' });

    const page = await browse(front);
    await page.goto('./');
    await page.getByRole('link', { name: 'Sign in with Acme ID' }).click();
    await page.locator('#username').fill('zoe');
    await page.locator('#password').fill(providerPassword);
    await page.locator('#password').press('Enter');
    await page.getByRole('button', { name: 'Continue' }).click();

    const choices = page.getByRole('list', { name: 'Your tenants' });
    await expect(choices.getByRole('listitem')).toHaveText([/acme.*eu/, /globex.*us/, /initech.*Suspended/]);
    await expectAccessible(page);
    await choices.getByRole('link', { name: 'globex' }).click();
    await expect(page.getByRole('link', { name: 'of-acme' })).toHaveCount(0);
    await page.getByRole('link', { name: 'of-globex' }).click();
    await expect(page.getByRole('main')).toContainText('rates.txt');

    // Two tabs share one stream, which now has a part from each cell.
    const other = await page.context().newPage();
    await other.goto('ui/acme/of-acme/');
    await expect(other.getByRole('main')).toContainText('rates.txt');
    await save(far, 'globex', 'from-us.txt');
    await save(front, 'acme', 'from-eu.txt');
    await expect(page.getByRole('main')).toContainText('from-us.txt');
    await expect(other.getByRole('main')).toContainText('from-eu.txt');
    await other.close();

    // Somebody else is zoe in that cell, so her own lock has another name there.
    await link(page.getByRole('list', { name: 'Files' }), 'rates.txt').click();
    await expectEditable(page);
    await editor(page).pressSequentially('New: ');
    const locks = await page.context().newPage();
    await locks.goto('ui/globex/of-globex/');
    await expect(locks.getByRole('list', { name: 'Files' })).toContainText('Locked by you');
    await expect(locks.getByRole('button', { name: 'Switch tenant: globex' })).toBeVisible();
    await locks.goto('locks');
    await expect(locks.getByRole('main')).toContainText('Locked by you');
    await expect(locks.getByRole('main')).toContainText('These are the locks in the cell us.');
    await locks.close();
    expect(await asAdmin(far, 'GET', 'repos/globex/of-globex/locks')).toMatchObject({
      locks: [{ owner: expect.stringMatching(/^zoe./) }],
    });
    await expectEditable(page);
    await saveText(page);

    const switchTo = async (name: string) => {
      await page.getByRole('button', { name: /^Switch tenant/ }).click();
      await page.getByRole('banner').getByRole('link', { name }).click();
    };
    await switchTo('initech');
    await expect(page.getByRole('main')).toContainText('This tenant is suspended');
    await switchTo('globex');
    await page.goto('search?q=rates');
    await expect(page.getByRole('main')).toContainText('of-globex');

    await asAdmin(front, 'PATCH', 'users/zoe', { operator: true });
    await Promise.all(us.map((node) => node.kill()));
    await page.goto('admin/cells');
    const cells = page.getByRole('list', { name: 'Cells' }).getByRole('listitem');
    await expect(cells).toHaveText([/eu \(this cell\).*1 tenant, 2 nodes.*Healthy/, /us.*2 tenants.*Down/]);
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Actions for us' }).click();
    await page.getByRole('button', { name: 'Show tenants' }).click();
    await expect(page.getByRole('dialog')).toContainText('globex');
    await page.goto('ui/acme/of-acme/');
    await expect(page.getByRole('main')).toContainText('from-eu.txt');
  } finally {
    await stop();
    await provider.stop();
  }
});
