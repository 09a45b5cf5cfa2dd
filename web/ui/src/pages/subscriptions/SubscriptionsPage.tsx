import { useCallback } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { listSubscriptions, noTenant, type Subscription } from '../../api/subscriptions';
import { listTenants } from '../../api/tenants';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Page, Section } from '../../components/Section';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { learnNameIn } from '../../state/user';
import { askNew, type Scope } from './actions';
import { refreshMs, SubscriptionRow } from './SubscriptionRow';
import { WebhookPage } from './WebhookPage';

const titleOf = (tenant: string) => (tenant === noTenant ? 'Events of no tenant' : tenant);

function List({ scope, items }: { scope: Scope; items: Subscription[] }) {
  if (items.length === 0) return null;
  return (
    <ul class="box subscriptions">
      {items.map((item) => (
        <SubscriptionRow key={item.name} scope={scope} subscription={item} withLog />
      ))}
    </ul>
  );
}

function TenantSubscriptions({ user, tenant }: { user: User; tenant: string }) {
  const tenants = useLoad(useCallback(() => listTenants(user.name), [user.name])).data ?? [];
  const all = useLoad(
    useCallback(
      async () => (await Promise.all([listSubscriptions(tenant), learnNameIn(tenant)]))[0],
      [tenant],
    ),
  );
  useRefresh(all.reload, refreshMs);
  const scope = { tenant, reload: all.reload };
  const admin = user.operator || tenants.some(({ name, role }) => name === tenant && role === 'admin');
  const choices = [...tenants.map(({ name }) => name), ...(user.operator ? [noTenant] : [])];

  const switcher = (
    <Menu label={`Tenant: ${titleOf(tenant)}`} text={titleOf(tenant)} icon="people">
      {choices.map((name) => (
        <a key={name} href={links.subscriptions(name)} aria-current={name === tenant}>
          {titleOf(name)}
        </a>
      ))}
    </Menu>
  );

  return (
    <Page title="Subscriptions" actions={switcher}>
      <Loaded from={all}>
        {(items) => (
          <>
            <Section
              title="Webhooks"
              actions={admin && <button onClick={() => askNew(scope, 'webhook')}>New webhook</button>}
            >
              <p class="muted">
                Cairn posts each event to an address, signed and in order, and retries until it is taken.
                {!admin && ' Only the tenant’s admins can have webhooks.'}
              </p>
              <List scope={scope} items={items.filter(({ url }) => url)} />
            </Section>
            <Section
              title="Pulled subscriptions"
              actions={<button onClick={() => askNew(scope, 'subscription')}>New subscription</button>}
            >
              <p class="muted">
                Events wait until the owner’s program, or <code>cairn subscriptions pull</code>, acknowledges
                them.
              </p>
              <List scope={scope} items={items.filter(({ url }) => !url)} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function SubscriptionsPage({ user, tenant, name }: { user: User; tenant: string; name?: string }) {
  return name ? (
    <WebhookPage tenant={tenant} name={name} />
  ) : (
    <TenantSubscriptions user={user} tenant={tenant} />
  );
}
