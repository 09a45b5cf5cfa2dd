import { useCallback } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { getTenant } from '../../api/policy';
import { Loaded } from '../../components/Loaded';
import { Page } from '../../components/Section';
import { Tabs } from '../../components/Tabs';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { Standing } from '../tenants/standing';
import { type TabProps, tabs } from '../tenants/tabs';

export function TenantPage({ user, tenant, tab }: { user: User; tenant: string; tab?: string }) {
  const details = useLoad(useCallback(() => getTenant(tenant), [tenant]));
  useRefresh(details.reload);
  return (
    <Page title={`Tenant ${tenant}`}>
      <Loaded from={details}>
        {(found) => <Parts user={user} tenant={found} reload={details.reload} tab={tab} />}
      </Loaded>
    </Page>
  );
}

function Parts({ tab, ...props }: TabProps & { tab?: string }) {
  const offered = tabs.filter(({ offered }) => offered?.(props) ?? true);
  const open = offered.find(({ id }) => id === tab) ?? offered[0];
  return (
    <>
      <Standing tenant={props.tenant} />
      <Tabs
        label="Parts of the tenant"
        tabs={offered.map(({ id, text }) => ({
          text,
          href: links.tenant(props.tenant.name, id),
          current: id === open?.id,
        }))}
      />
      {open?.content(props)}
    </>
  );
}
