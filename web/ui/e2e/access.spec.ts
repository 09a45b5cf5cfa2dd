import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin, password } from './support/api';
import { test } from './support/fixtures';
import { button, choose, link, signIn, submit } from './support/ui';

test('an admin shares one repository through a group, and its guest makes a narrow token', async ({
  nodes,
  browse,
  ana,
}) => {
  await asAdmin(nodes.a, 'POST', 'tenants', { name: 'lender' });
  await asAdmin(nodes.a, 'PUT', 'tenants/lender/members/ana', { role: 'admin' });
  await asAdmin(nodes.a, 'POST', 'users', { name: 'gus', password });
  for (const name of ['shared', 'private']) await asAdmin(nodes.a, 'POST', 'repos/lender', { name });
  try {
    await ana.goto('admin/tenants/lender?tab=access');
    await button(ana, 'New group').click();
    await submit(ana, 'Create group', {
      'Group name': 'audit',
      'Groups at the identity provider': '<b>x</b>',
    });
    await choose(ana, 'Actions for audit', 'Add a user');
    await submit(ana, 'Add', { 'User name': 'gus' });
    await expect(ana.getByText('gus, whoever signs on with “<b>x</b>”')).toBeVisible();
    await expectAccessible(ana);

    await ana.goto('ui/lender/shared/');
    await link(ana, 'Access').click();
    await button(ana, 'Add group').click();
    await submit(ana, 'Add');
    await expect(button(ana, 'Role of group audit in shared')).toBeVisible();
    await expectAccessible(ana);

    const gus = await browse(nodes.b);
    await gus.goto('./');
    await signIn(gus, 'gus');
    await expect(link(gus, 'shared')).toBeVisible();
    await expect(link(gus, 'private')).toHaveCount(0);
    await expect(button(gus, 'New repository')).toHaveCount(0);

    await gus.goto('account');
    await button(gus, 'New token').click();
    await gus.getByLabel('Scope').selectOption('read');
    await submit(gus, 'Create token', { 'Token name': 'reader', 'Only in': 'lender/shared' });
    await button(gus, 'Done').click();
    await expect(gus.getByText(/Only in lender\/shared · Created .* · Expires /)).toBeVisible();

    await gus.goto('ui/lender/shared/');
    await expect(link(gus, 'Activity')).toBeVisible();
    await choose(ana, 'Role of group audit in shared', 'Remove');
    await submit(ana, 'Remove');
    await expect(gus.getByText(/There is no tenant "lender"/).first()).toBeVisible();
  } finally {
    await asAdmin(nodes.a, 'DELETE', 'tenants/lender/members/ana');
  }
});
