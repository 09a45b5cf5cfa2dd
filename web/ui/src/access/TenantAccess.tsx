import { useCallback, useState } from 'preact/hooks';
import { listAllGrants } from '../api/access';
import { Filter, passes } from '../components/Filter';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { GrantRow, keyOf } from './GrantRow';
import { Groups } from './Groups';

/** All the ways into a tenant other than by being its member. */
export function TenantAccess({ tenant }: { tenant: string }) {
  const grants = useLoad(useCallback(() => listAllGrants(tenant), [tenant]));
  useRefresh(grants.reload);
  const [filter, setFilter] = useState('');

  const placeOf = (repo?: string) =>
    repo ? (
      <a href={links.place({ tenant, repo, path: '' }, 'access')}>{repo}</a>
    ) : (
      'A repository in the trash'
    );

  return (
    <>
      <Groups tenant={tenant} onChange={grants.reload} />
      <Section title="Roles in single repositories">
        <p class="muted">To give one, open a repository and choose Access.</p>
        <Filter
          label="Find a user, group or repository"
          among={grants.data}
          value={filter}
          onInput={setFilter}
        />
        <Loaded from={grants}>
          {(list) => (
            <ul class="box">
              {list
                .filter((grant) => passes(filter, keyOf(grant)) || passes(filter, grant.repo ?? ''))
                .map(({ repo, repo_id, ...grant }) => (
                  <GrantRow
                    key={repo_id + keyOf(grant)}
                    grant={grant}
                    repo={repo ? { tenant, repo } : undefined}
                    detail={placeOf(repo)}
                    reload={grants.reload}
                  />
                ))}
            </ul>
          )}
        </Loaded>
      </Section>
    </>
  );
}
