import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { asAdmin } from './support/api';
import { test } from './support/fixtures';
import { button, link } from './support/ui';

test('the explorer describes topics, and tails those that the user may read', async ({
  ben,
  repo,
  nodes,
}) => {
  const register = (name: string, role: string) =>
    asAdmin(nodes.a, 'PUT', `tenants/default/topics/${name}`, {
      description: 'A build has <b>ended</b>.',
      data_schema: { type: 'object', required: ['passed'], properties: { passed: { type: 'boolean' } } },
      policy: { read: { role } },
    });
  const publish = (name: string) =>
    asAdmin(nodes.a, 'POST', `tenants/default/topics/${name}/messages`, { passed: true, log: '<img src=x>' });
  const [builds, secret] = ['cairn.custom.build.v1.done', 'cairn.custom.secret.v1.done'];
  await register(builds, 'editor');
  await register(secret, 'admin');

  await ben.goto('./');
  await link(ben.getByRole('navigation', { name: 'Site' }), 'Topics').click();
  const tail = ben.getByRole('region', { name: 'Live tail' });
  const events = tail.getByRole('listitem');
  const expectLive = () => expect(tail.getByRole('status')).toHaveText('Live');
  await expectLive();
  await repo.create({ 'rules/rate.drl': 'rate 4' });
  await expect(events).toContainText(['rules/rate.drl', 'cairn.content.branch.v1.create']);
  await publish(secret);
  await publish(builds);
  await expect(events).toContainText(['<img src=x>', 'rules/rate.drl', 'branch']);
  await expect(events).toHaveCount(3);
  await events.first().getByText(builds).click();
  await expect(events.first()).toContainText('"passed": true');
  await expectAccessible(ben);

  await button(tail, 'Pause').click();
  await repo.create(Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`many/${i}`, 'x'])));
  await expect(events).toHaveCount(3);
  await button(tail, 'Resume').click();
  await expect(events).toHaveCount(200);

  const topics = ben.getByRole('navigation', { name: 'Topics' });
  await topics.getByText('cairn.custom').click();
  await expect(topics).not.toContainText('secret');
  await button(topics, `done: ${builds}`).click();
  await ben.reload();
  const details = ben.getByRole('region', { name: builds });
  await expect(details).toContainText('A build has <b>ended</b>.');
  await expect(details).toContainText('Editors and admins');
  await expect(details.getByRole('list', { name: 'Fields' })).toContainText('data.passed boolean');
  await expectLive();
  await repo.create({ other: 'x' });
  await publish(builds);
  await expect(events).toHaveText([/cairn\.custom\.build/]);
  await expectAccessible(ben);

  await ben.getByLabel('Topic or pattern').fill('cairn.content');
  await button(ben, 'Follow').click();
  await expect(ben.getByRole('alert')).toContainText('can match no topic');
});
