import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { test } from './support/balanced';
import { button, link, submit } from './support/ui';

test('a full tenant makes room by erasing old versions', async ({ balanced: { page, b, repo } }) => {
  const rule = '*.psd filter=lfs';
  await repo.create({ '.gitattributes': rule, 'poster.psd': 'a'.repeat(600) });
  await repo.change({ op: 'put', path: 'poster.psd', content: 'b'.repeat(200), if_match: '*' });
  await asAdmin(b, 'PATCH', 'tenants/default', { max_retained_bytes: rule.length + 800 });
  await page.goto('admin/tenants/default');
  await link(page, 'Quota').click();
  await expect(page.getByText('The tenant is full')).toBeVisible();
  await expectAccessible(page);

  await button(page, 'Erase old versions').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('listitem')).toHaveText([/^poster\.psd.*600/]);
  await expectAccessible(page);
  await dialog.getByLabel('Saved before').fill('2001-01-01');
  await expect(dialog.getByText('There is none to erase')).toBeVisible();
  await submit(page, 'Erase', { 'Saved before': '' });
  await expect(page.getByRole('region', { name: 'Retained' })).toContainText(/216 .* of 816 /);
  await expect(page.getByText('The tenant is full')).toBeHidden();
});
