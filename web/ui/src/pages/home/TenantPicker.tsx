import { useCallback, useEffect, useState } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { listTenants, type Tenant } from '../../api/tenants';
import { Filter, passes } from '../../components/Filter';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Page } from '../../components/Section';
import { links, type Route } from '../../routing/routes';
import { useStore } from '../../state/store';
import { allTenants, chosenTenant, ownTenants } from '../../state/tenant';
import { useLoad } from '../../state/useLoad';

const inMenu = 8;
const inList = 50;
/** Has the picker shown even to an operator, who otherwise starts with all tenants. */
const undecided = '?';

export function useOwnTenants(user: User) {
  return useLoad(
    useCallback(async () => {
      const list = await listTenants(user.name);
      ownTenants.set(list);
      return list;
    }, [user.name]),
  );
}

/** The tenants that the home page shows, or undefined if the user must pick first. */
export function chosenOf(list: Tenant[], chosen: string, user: User): Tenant[] | undefined {
  const one = list.filter(({ name }) => name === chosen);
  if (one.length > 0) return one;
  return list.length <= 1 || chosen === allTenants || (user.operator && chosen !== undecided)
    ? list
    : undefined;
}

export function TenantPicker({ tenants }: { tenants: Tenant[] }) {
  const [filter, setFilter] = useState('');
  const found = tenants.filter(({ name }) => passes(filter, name));
  const severalCells = tenants.some(({ cell }) => cell !== tenants[0]?.cell);
  return (
    <Page
      title="Choose a tenant"
      actions={<button onClick={() => chosenTenant.set(allTenants)}>Show all tenants</button>}
    >
      <p class="muted">You can switch at any time, at the top of the page.</p>
      <Filter label="Find a tenant" among={tenants} value={filter} onInput={setFilter} />
      <ul class="box" aria-label="Your tenants">
        {found.slice(0, inList).map(({ name, role, state, cell }) => (
          <Row
            key={name}
            icon="dir"
            title={
              <a href={links.home} onClick={() => chosenTenant.set(name)}>
                {name}
              </a>
            }
            detail={severalCells ? `${role}, in the cell ${cell}` : role}
          >
            {state === 'suspended' && <span class="badge warning">Suspended</span>}
          </Row>
        ))}
      </ul>
      {found.length === 0 && <p>No tenant of yours has that in its name.</p>}
      {found.length > inList && <p class="muted">There are more. Type a part of the name.</p>}
    </Page>
  );
}

export function TenantSwitcher({ user, route }: { user: User; route: Route }) {
  useOwnTenants(user);
  const tenants = useStore(ownTenants);
  const chosen = useStore(chosenTenant);

  // A link into another tenant is a switch too.
  const visited = route.page === 'repo' ? route.place.tenant : undefined;
  const picks = chosenOf(tenants, chosen, user) !== tenants && tenants.some(({ name }) => name === visited);
  useEffect(() => {
    if (picks && visited) chosenTenant.set(visited);
  }, [picks, visited]);

  if (tenants.length <= 1) return null;
  const shown = chosenOf(tenants, chosen, user);
  const current = shown === tenants ? allTenants : shown?.[0]?.name;
  const choice = (value: string, text: string) => (
    <a key={value} href={links.home} aria-current={value === current} onClick={() => chosenTenant.set(value)}>
      {text}
    </a>
  );
  const text = current === allTenants ? 'All tenants' : (current ?? 'Tenant');
  return (
    <Menu label={`Switch tenant: ${text}`} text={text} icon="dir" align="start">
      {tenants
        .slice(0, inMenu)
        .map(({ name, state }) => choice(name, state === 'suspended' ? `${name} (suspended)` : name))}
      {tenants.length > inMenu && choice(undecided, 'Find another…')}
      <hr />
      {choice(allTenants, 'All tenants')}
    </Menu>
  );
}
