import { useCallback, useState } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { listRepos } from '../../api/repos';
import type { Tenant } from '../../api/tenants';
import { Blank } from '../../components/Blank';
import { Filter, passes } from '../../components/Filter';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Notice } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Page, Section } from '../../components/Section';
import { links } from '../../routing/routes';
import { useStore } from '../../state/store';
import { chosenTenant } from '../../state/tenant';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { askNewTenant } from '../tenants/actions';
import { SomeTenants } from '../tenants/SomeTenants';
import { FirstSteps } from './FirstSteps';
import { askImport, ImportList, useImports } from './Imports';
import { askDeleteRepo, askNewRepo, askRenameRepo } from './repoActions';
import { chosenOf, TenantPicker, useOwnTenants } from './TenantPicker';

export function Home({ user }: { user: User }) {
  const tenants = useOwnTenants(user);
  useRefresh(tenants.reload);
  const shown = chosenOf(tenants.data ?? [], useStore(chosenTenant), user);
  if (!shown) return <TenantPicker tenants={tenants.data ?? []} />;

  const newTenant = () =>
    askNewTenant(() => {
      chosenTenant.set('');
      tenants.reload();
    });

  return (
    <Page title="Repositories" actions={user.operator && <button onClick={newTenant}>New tenant</button>}>
      <Loaded from={tenants}>
        {(list) =>
          list.length > 0 ? (
            <SomeTenants tenants={shown}>
              {(tenant) =>
                tenant.state === 'suspended' ? (
                  <Suspended key={tenant.name} tenant={tenant.name} user={user} />
                ) : (
                  <TenantRepos key={tenant.name} tenant={tenant} />
                )
              }
            </SomeTenants>
          ) : (
            <Blank icon="person" title="You are not a member of any tenant yet">
              <p>
                Ask an admin to add <strong>{user.name}</strong> to one.
              </p>
            </Blank>
          )
        }
      </Loaded>
    </Page>
  );
}

function Suspended({ tenant, user }: { tenant: string; user: User }) {
  const policy = user.operator && (
    <a class="button" href={links.tenant(tenant, 'policy')}>
      Policy
    </a>
  );
  return (
    <Section title={tenant} actions={policy}>
      <Notice tone="warning">
        This tenant is suspended. Its data is kept, and an operator can resume it.
      </Notice>
    </Section>
  );
}

function TenantRepos({ tenant: { name: tenant, role } }: { tenant: Tenant }) {
  const repos = useLoad(useCallback(() => listRepos(tenant), [tenant]));
  useRefresh(repos.reload);
  const edits = role === 'editor' || role === 'admin';
  const imports = useImports(tenant, edits, repos.reload);
  const [filter, setFilter] = useState('');

  const actions = (
    <>
      {role !== 'guest' && (
        <a class="button" href={links.tenant(tenant)}>
          {role === 'admin' ? 'Manage' : 'Policy'}
        </a>
      )}
      {role === 'admin' && (
        <a class="button" href={links.subscriptions(tenant)}>
          Subscriptions
        </a>
      )}
      {edits && <button onClick={() => askImport(tenant, imports.reload)}>Import</button>}
      {edits && (
        <button class="primary" onClick={() => askNewRepo(tenant)}>
          <Icon name="plus" /> New repository
        </button>
      )}
    </>
  );

  return (
    <Section title={tenant} actions={actions}>
      <ImportList tenant={tenant} imports={imports} />
      <Filter
        label={`Find a repository in ${tenant}`}
        among={repos.data}
        value={filter}
        onInput={setFilter}
      />
      <Loaded from={repos}>
        {(list) =>
          list.length > 0 ? (
            <ul class="box">
              {list
                .filter(({ name }) => passes(filter, name))
                .map(({ name: repo, problem }) => (
                  <Row
                    key={repo}
                    icon={problem ? 'alert' : 'repo'}
                    title={<a href={links.place({ tenant, repo, path: '' })}>{repo}</a>}
                    detail={problem}
                  >
                    {role === 'admin' && (
                      <Menu label={`Actions for ${repo}`}>
                        <a href={links.place({ tenant, repo, path: '' }, 'access')}>Access</a>
                        <button onClick={() => askRenameRepo({ tenant, repo }, repos.reload)}>Rename</button>
                        <button onClick={() => askDeleteRepo({ tenant, repo }, repos.reload)}>Delete</button>
                      </Menu>
                    )}
                  </Row>
                ))}
            </ul>
          ) : (
            <FirstSteps tenant={tenant} mayCreate={edits} />
          )
        }
      </Loaded>
    </Section>
  );
}
