import { randomBytes } from 'node:crypto';
import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { test } from './support/balanced';
import { button, link, submit } from './support/ui';

test.use({ nodeEnv: { CAIRN_ALLOW_BLOCK_SHARING: 'true' } });

test('an operator finds a damaged file, and collects, restores and purges spare blocks', async ({
  balanced: { page, repo, b },
}) => {
  await asAdmin(b, 'PATCH', 'tenants/default', { domain: 'studio' });
  await repo.create({ '.gitattributes': '*.psd filter=lfs', 'art/<b>cover.psd': randomBytes(400_000) });
  const folder = join(
    repo.git('rev-parse', '--absolute-git-dir').toString().trim(),
    '../../.cairn/blocks/shared-studio/packs',
  );
  const packs = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const pack of packs()) truncateSync(join(pack.parentPath, pack.name), 2048);

  await page.goto('admin/blocks');
  await expect(page.getByRole('list', { name: 'Domains' })).toContainText(
    'Members: default · 2 KiB in 1 pack',
  );
  await button(page, 'Scrub now').click();
  await submit(page, 'Start');
  await expect(link(page, 'art/<b>cover.psd')).toBeVisible();

  const { id } = await asAdmin<{ id: string }>(b, 'GET', 'repos/default/work');
  await asAdmin(b, 'DELETE', 'repos/default/work');
  await asAdmin(b, 'DELETE', `tenants/default/trash/${id}`);
  const receipts = page.getByRole('list', { name: 'Receipts' });
  await button(page, 'Collect shared-studio').click();
  await submit(page, 'Collect');
  await expect(receipts).toContainText('Can be purged from');
  await expect(button(receipts, 'Purge')).toBeHidden();
  await expectAccessible(page);
  await button(receipts, 'Restore').click();
  await submit(page, 'Restore');
  await expect(receipts).toContainText('Restored 2 KiB in 1 pack');
  expect(packs()).toHaveLength(1);

  await button(page, 'Collect all').click();
  await page.getByLabel('Restore window').selectOption('None');
  await submit(page, 'Collect');
  await button(receipts, 'Purge').click();
  await submit(page, 'Purge');
  await expect(receipts).toContainText('Purged 2 KiB in 1 pack');
  await expect(page.getByRole('list', { name: 'Domains' })).toContainText('0 bytes in 0 packs');
  expect(packs()).toHaveLength(0);
});
