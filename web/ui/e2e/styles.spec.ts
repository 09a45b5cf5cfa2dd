import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, password } from './support/api';
import { startCells } from './support/cells';
import { test } from './support/fixtures';

const logo = (inside = '') =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30"><rect width="90" height="30" fill="#e08a3c"/>${inside}</svg>`,
  );

async function signIn(page: Page, name: string): Promise<void> {
  await page.getByLabel('User name').fill(name);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

/** Notes the header's colour at the moment that it enters the page. */
function watchFirstHeader(): void {
  new MutationObserver(() => {
    const header = document.querySelector('.site-header');
    if (header) document.body.dataset.first ??= getComputedStyle(header).backgroundColor;
  }).observe(document, { childList: true, subtree: true });
}

test('a style that is edited in one cell is worn in the other, from first paint and live', async ({
  browse,
}) => {
  test.slow();
  const { eu, us, stop } = await startCells();
  try {
    await asAdmin(eu[0].url, 'POST', 'users', { name: 'olga', password });
    await asAdmin(eu[0].url, 'PATCH', 'users/olga', { operator: true });
    await asAdmin(us[0].url, 'POST', 'users', { name: 'uma', password });
    await asAdmin(us[0].url, 'PATCH', 'users/uma', { operator: true });
    await asAdmin(us[0].url, 'POST', 'tenants', { name: 'globex' });
    await asAdmin(us[0].url, 'POST', 'users', { name: 'bob', password });
    await asAdmin(us[0].url, 'PUT', 'tenants/globex/members/bob', { role: 'editor' });

    const olga = await browse(eu[0].url);
    const preview = olga.frameLocator('iframe');
    const css = olga.getByRole('textbox', { name: /^CSS of/ });
    const save = async () => {
      await olga.getByRole('button', { name: 'Save style' }).click();
      await expect(olga.getByText('Saved. Open pages')).toBeVisible();
    };

    await test.step('the editor previews, and refuses with a cause', async () => {
      await olga.goto('admin/styles');
      await signIn(olga, 'olga');
      await olga.getByRole('button', { name: 'New style' }).click();
      await olga.getByLabel('Style name').fill('brand');
      await olga.getByRole('button', { name: 'Create style' }).click();
      await olga.getByLabel('Header', { exact: true }).fill('#10243e');
      await expect(preview.locator('.site-header')).toHaveCSS('background-color', 'rgb(16, 36, 62)');
      await expect(olga.locator('.site-header')).not.toHaveCSS('background-color', 'rgb(16, 36, 62)');

      await css.fill('a { background: url(//other.test/a.png) }');
      await expect(olga.getByRole('alert')).toContainText(/light slot, line 1.*another origin/);
      await css.fill('.page { padding-top: 7px }');
      await expect(preview.locator('.page')).toHaveCSS('padding-top', '7px');

      const add = (buffer: Buffer) =>
        olga.getByLabel('Add or replace').setInputFiles({ name: 'a.svg', mimeType: 'image/svg+xml', buffer });
      await add(logo('<script>a()</script>'));
      await expect(olga.getByRole('alert')).toContainText('could run script');
      await add(logo(' '.repeat(600_000)));
      await expect(olga.getByRole('alert')).toContainText('512 KiB');
      await add(logo());
      await expect(preview.locator('.brand img')).toHaveCSS('width', '84px');
      await expectAccessible(olga);
      await save();
    });

    await test.step('a save replaces someone else’s only when its user says so', async () => {
      const theirs = await asAdmin<{ images: Record<string, string> }>(eu[1].url, 'GET', 'styles/brand');
      const images = { logo: { file: theirs.images.logo } };
      await asAdmin(eu[1].url, 'PUT', 'styles/brand', { light_css: '/* theirs */', images });
      await css.fill('.page { padding-top: 8px }');
      await olga.getByRole('button', { name: 'Save style' }).click();
      await olga.getByRole('button', { name: 'Save mine anyway' }).click();
      await expect(olga.getByText('Saved. Open pages')).toBeVisible();
      expect(await asAdmin(eu[1].url, 'GET', 'styles/brand')).toMatchObject({
        light_css: '.page { padding-top: 8px }',
      });
    });

    await test.step('the other cell’s operator gives it to a tenant', async () => {
      const uma = await browse(us[1].url);
      await uma.goto('admin/tenants/globex?tab=style');
      await signIn(uma, 'uma');
      await uma.getByLabel('Default style').selectOption('brand');
      await uma.getByRole('button', { name: 'Add a style for a later version' }).click();
      await uma.getByLabel('From version').fill('999');
      await uma.getByRole('button', { name: 'Save choice' }).click();
      await expect(uma.locator('.site-header')).toHaveCSS('background-color', 'rgb(16, 36, 62)');
      await expectAccessible(uma);
      await uma.getByRole('link', { name: 'Edit styles' }).click();
      await expect(uma.getByText('kept by the cell eu')).toBeVisible();
      await expect(uma.locator('link[data-slot]')).toHaveCount(0);
      await uma.close();
    });

    const bob = await browse(eu[1].url);
    const [header, body] = [bob.locator('.site-header'), bob.locator('body')];

    await test.step('no header is painted without it, and the HTML has it before any script', async () => {
      await bob.addInitScript(watchFirstHeader);
      await bob.goto('./');
      await signIn(bob, 'bob@us');
      await expect(body).toHaveAttribute('data-first', 'rgb(16, 36, 62)');
      await bob.route('**/api/v1/tenants/globex/style', (route) => route.abort());
      await bob.reload();
      await expect(body).toHaveAttribute('data-first', 'rgb(16, 36, 62)');
      await expect(header.locator('.brand img')).toHaveCSS('width', '84px');
      await bob.unrouteAll();
    });

    await test.step('an open page follows, in the theme that its user has forced', async () => {
      await bob.getByRole('button', { name: 'Account of bob' }).click();
      await bob.getByRole('button', { name: 'Dark theme' }).click();
      await expect(header).toHaveCSS('background-color', 'rgb(16, 36, 62)');
      await olga.getByRole('button', { name: 'Dark', exact: true }).click();
      await olga.getByLabel('Header', { exact: true }).fill('#400');
      await save();
      await expect(header).toHaveCSS('background-color', 'rgb(68, 0, 0)');
      await bob.reload();
      await expect(body).toHaveAttribute('data-first', 'rgb(68, 0, 0)');

      await bob.getByRole('link', { name: 'Topics' }).click();
      await expect(bob.getByRole('heading', { name: 'Topics', level: 1 })).toBeVisible();
      await expect(bob.locator('link[rel="stylesheet"]').last()).toHaveAttribute('data-slot', 'dark');

      await asAdmin(us[0].url, 'PATCH', 'tenants/globex', { style: null });
      await expect(header).not.toHaveCSS('background-color', 'rgb(68, 0, 0)');
      await expect(header.locator('.brand img')).toHaveCSS('width', '28px');
    });
  } finally {
    await stop();
  }
});
