import { useCallback, useState } from 'preact/hooks';
import { listUsers } from '../../api/accounts';
import { listMembers, type Member, removeMember, setMember } from '../../api/tenants';
import { ask } from '../../components/Dialog';
import { RoleChoice } from '../../components/fields';
import { Filter, passes } from '../../components/Filter';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { currentUser } from '../../state/user';

/** Operators, who may list all users, get them as suggestions. */
function UserField({ members }: { members: Member[] }) {
  const users = useLoad(useCallback(async () => (currentUser.value?.operator ? listUsers() : []), []));
  const taken = new Set(members.map(({ name }) => name));
  return (
    <>
      <Field label="User name" name="name" list="users" required hint="The name that they sign in with." />
      <datalist id="users">
        {users.data
          ?.filter(({ name }) => !taken.has(name))
          .map(({ name, full_name }) => (
            <option key={name} value={name} label={full_name} />
          ))}
      </datalist>
    </>
  );
}

export function Members({ tenant }: { tenant: string }) {
  const members = useLoad(useCallback(() => listMembers(tenant), [tenant]));
  useRefresh(members.reload);
  const [filter, setFilter] = useState('');

  const askRole = (member?: Member) =>
    ask({
      title: member ? `Role of ${member.name} in ${tenant}` : `New member of ${tenant}`,
      submit: member ? 'Change role' : 'Add',
      body: (
        <>
          {!member && <UserField members={members.data ?? []} />}
          <RoleChoice initial={member?.role} />
        </>
      ),
      action: ({ text }) =>
        setMember(tenant, member?.name ?? text('name').trim(), text('role')).then(members.reload),
    });

  const askRemove = ({ name }: Member) =>
    ask({
      title: `Remove ${name} from ${tenant}?`,
      submit: 'Remove',
      danger: true,
      body: <p>They keep their account, but lose access to this tenant’s repositories.</p>,
      action: () => removeMember(tenant, name).then(members.reload),
    });

  return (
    <Section title={`Members of ${tenant}`} actions={<button onClick={() => askRole()}>Add member</button>}>
      <Filter label={`Find a member of ${tenant}`} among={members.data} value={filter} onInput={setFilter} />
      <Loaded from={members}>
        {(list) => (
          <ul class="box">
            {list
              .filter(({ name }) => passes(filter, name))
              .map((member) => (
                <Row key={member.name} icon="person" title={member.name}>
                  <span class="badge">{member.role}</span>
                  <Menu label={`Membership of ${member.name}`}>
                    <button onClick={() => askRole(member)}>Change role</button>
                    <button onClick={() => askRemove(member)}>Remove</button>
                  </Menu>
                </Row>
              ))}
          </ul>
        )}
      </Loaded>
      <p class="muted small">Operators are admins of every tenant, whether or not they are members.</p>
    </Section>
  );
}
