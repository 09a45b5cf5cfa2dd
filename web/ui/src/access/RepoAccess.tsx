import { useCallback, useState } from 'preact/hooks';
import { listGrants, listGroups, setGrant } from '../api/access';
import { Blank } from '../components/Blank';
import { ask } from '../components/Dialog';
import { RoleChoice } from '../components/fields';
import { Filter, passes } from '../components/Filter';
import { Choice } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import type { RepoContext } from '../pages/repo/context';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { GrantRow, keyOf } from './GrantRow';
import { UserField } from './UserField';

/** Who has a role in one repository, beside the members of its tenant. */
export function RepoAccess({ place: { tenant, repo } }: RepoContext) {
  const name = { tenant, repo };
  const grants = useLoad(useCallback(() => listGrants({ tenant, repo }), [tenant, repo]));
  // An admin of only this repository cannot list the tenant's groups, and is offered none.
  const groups = useLoad(useCallback(() => listGroups(tenant), [tenant])).data ?? [];
  useRefresh(grants.reload);
  const [filter, setFilter] = useState('');

  const askAdd = (kind: 'user' | 'group') =>
    ask({
      title: `Give a ${kind} a role in ${repo}`,
      submit: 'Add',
      body: (
        <>
          {kind === 'user' ? (
            <UserField taken={grants.data?.map(({ user }) => user) ?? []} />
          ) : (
            <Choice label="Group" name="name" options={groups.map((group) => [group.name, group.name])} />
          )}
          <RoleChoice initial="viewer" />
        </>
      ),
      action: ({ text }) => setGrant(name, { [kind]: text('name').trim() }, text('role')).then(grants.reload),
    });

  const actions = grants.data && (
    <>
      {groups.length > 0 && <button onClick={() => askAdd('group')}>Add group</button>}
      <button onClick={() => askAdd('user')}>Add user</button>
    </>
  );

  return (
    <Section title="Access" actions={actions}>
      <p class="muted">
        Members of {tenant} have their role here too, and the highest role counts. Anyone else whom you add
        sees this repository and no other.
      </p>
      <Filter label="Find a user or group" among={grants.data} value={filter} onInput={setFilter} />
      <Loaded from={grants}>
        {(list) =>
          list.length === 0 ? (
            <Blank icon="people" title={`Only the members of ${tenant} have access`}>
              <p>Add a user to share this repository, or to let a member do more here.</p>
            </Blank>
          ) : (
            <ul class="box">
              {list
                .filter((grant) => passes(filter, keyOf(grant)))
                .map((grant) => (
                  <GrantRow key={keyOf(grant)} grant={grant} repo={name} reload={grants.reload} />
                ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
