import { useCallback, useState } from 'preact/hooks';
import {
  addToGroup,
  createGroup,
  deleteGroup,
  type Group,
  listGroups,
  removeFromGroup,
  setGroup,
} from '../api/access';
import { Blank } from '../components/Blank';
import { ask } from '../components/Dialog';
import { NameField, roleOptions } from '../components/fields';
import { Filter, passes } from '../components/Filter';
import { Choice, TextArea, type Values } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Menu } from '../components/Menu';
import { Row } from '../components/Row';
import { Section } from '../components/Section';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { UserField } from './UserField';

const shownMembers = 20;

function TermsFields({ group }: { group?: Group }) {
  return (
    <>
      <Choice
        label="Role in the whole tenant"
        name="role"
        options={[['', 'None: only roles in single repositories'], ...roleOptions]}
        initial={group?.role ?? ''}
      />
      <TextArea
        label="Groups at the identity provider"
        hint="Optional, one on each line. Whoever signs on with one of them belongs to this group too."
        name="claims"
        rows={2}
        spellcheck={false}
        defaultValue={group?.claims.join('\n')}
      />
    </>
  );
}

const termsOf = ({ text }: Values) => ({
  role: text('role'),
  claims: text('claims')
    .split('\n')
    .map((claim) => claim.trim())
    .filter(Boolean),
});

function describe({ members, claims }: Group): string {
  const more = members.length > shownMembers ? [`${members.length - shownMembers} more`] : [];
  const signedOn = claims.map((claim) => `whoever signs on with “${claim}”`);
  return [...members.slice(0, shownMembers), ...more, ...signedOn].join(', ') || 'Nobody yet';
}

function GroupRow({ tenant, group, reload }: { tenant: string; group: Group; reload: () => void }) {
  const { name, members } = group;
  const askAdd = () =>
    ask({
      title: `Add a user to ${name}`,
      submit: 'Add',
      body: <UserField taken={members} />,
      action: ({ text }) => addToGroup(tenant, name, text('name').trim()).then(reload),
    });
  const askRemove = () =>
    ask({
      title: `Take a user out of ${name}`,
      submit: 'Take out',
      danger: true,
      body: <Choice label="User" name="name" options={members.map((user) => [user, user])} />,
      action: ({ text }) => removeFromGroup(tenant, name, text('name')).then(reload),
    });
  const askChange = () =>
    ask({
      title: `Group ${name}`,
      submit: 'Save group',
      body: <TermsFields group={group} />,
      action: (values) => setGroup(tenant, name, termsOf(values)).then(reload),
    });
  const askDelete = () =>
    ask({
      title: `Delete ${name}?`,
      submit: 'Delete',
      danger: true,
      body: <p>Its users lose the roles that it gave them, in the tenant and in each repository.</p>,
      action: () => deleteGroup(tenant, name).then(reload),
    });

  return (
    <Row icon="people" title={name} detail={describe(group)}>
      {group.role && <span class="badge">{group.role}</span>}
      <Menu label={`Actions for ${name}`}>
        <button onClick={askAdd}>Add a user</button>
        {members.length > 0 && <button onClick={askRemove}>Take a user out</button>}
        <button onClick={askChange}>Change role or provider’s groups</button>
        <button onClick={askDelete}>Delete</button>
      </Menu>
    </Row>
  );
}

export function Groups({ tenant, onChange }: { tenant: string; onChange: () => void }) {
  const groups = useLoad(useCallback(() => listGroups(tenant), [tenant]));
  useRefresh(groups.reload);
  const [filter, setFilter] = useState('');
  const reload = () => {
    groups.reload();
    onChange();
  };

  const askNew = () =>
    ask({
      title: `New group in ${tenant}`,
      submit: 'Create group',
      body: (
        <>
          <NameField label="Group name" />
          <TermsFields />
        </>
      ),
      action: (values) => createGroup(tenant, values.text('name'), termsOf(values)).then(reload),
    });

  return (
    <Section title="Groups" actions={<button onClick={askNew}>New group</button>}>
      <Filter
        label="Find a group, or a user’s groups"
        among={groups.data}
        value={filter}
        onInput={setFilter}
      />
      <Loaded from={groups}>
        {(list) =>
          list.length === 0 ? (
            <Blank icon="people" title="No groups yet">
              <p>A group gives many users a role at once, in the whole tenant or in single repositories.</p>
            </Blank>
          ) : (
            <ul class="box">
              {list
                .filter(({ name, members }) => [name, ...members].some((text) => passes(filter, text)))
                .map((group) => (
                  <GroupRow key={group.name} tenant={tenant} group={group} reload={reload} />
                ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
