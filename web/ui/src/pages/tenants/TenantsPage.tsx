import { useCallback, useState } from 'preact/hooks';
import { findTenants, type TenantPolicy } from '../../api/policy';
import { Blank } from '../../components/Blank';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Row } from '../../components/Row';
import { Page } from '../../components/Section';
import { formatSize, plural } from '../../format';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { usePages } from '../../state/usePages';
import { useRefresh } from '../../state/useRefresh';
import { askNewTenant } from './actions';
import './tenants.css';

const states = { active: 'Active', suspended: 'Suspended', deleted: 'Deleted', erasing: 'Being erased' };

export function TenantsPage() {
  const [typed, setTyped] = useState('');
  const [state, setState] = useState('');
  const add = () => askNewTenant((name) => navigate(links.tenant(name)));
  return (
    <Page
      title="Tenants"
      actions={
        <button class="primary" onClick={add}>
          <Icon name="plus" /> New tenant
        </button>
      }
    >
      <div class="bar tenant-filters">
        <input
          class="filter"
          aria-label="Find a tenant"
          placeholder="Find a tenant by name or sharing domain"
          autocapitalize="off"
          spellcheck={false}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <select aria-label="State" value={state} onChange={(event) => setState(event.currentTarget.value)}>
          <option value="">Any state</option>
          {Object.entries(states).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </div>
      <Found key={`${state} ${typed}`} typed={typed.trim()} state={state} />
    </Page>
  );
}

function Found({ typed, state }: { typed: string; state: string }) {
  const pages = usePages(useCallback((cursor?: string) => findTenants(typed, state, cursor), [typed, state]));
  useRefresh(pages.reload);
  return (
    <Loaded from={pages}>
      {(all) =>
        all[0]?.total ? (
          <>
            <p class="muted" role="status">
              {plural(all[0].total, 'tenant')}
            </p>
            <ul class="box" aria-label="Tenants">
              {all.flatMap(({ tenants }) => tenants.map((one) => <TenantRow key={one.name} tenant={one} />))}
            </ul>
          </>
        ) : (
          <Blank icon="search" title="No tenant matches" />
        )
      }
    </Loaded>
  );
}

function TenantRow({ tenant }: { tenant: TenantPolicy }) {
  const { name, state, cell, domain, max_retained_bytes: quota } = tenant;
  const facts = [quota ? `Quota ${formatSize(quota)}` : 'No quota', `cell ${cell}`];
  if (domain) facts.push(`sharing domain ${domain}`);
  return (
    <Row icon="people" title={<a href={links.tenant(name, 'policy')}>{name}</a>} detail={facts.join(' · ')}>
      {state !== 'active' && <span class="badge warning">{states[state]}</span>}
    </Row>
  );
}
