import { useCallback, useState } from 'preact/hooks';
import { UserField } from '../../access/UserField';
import { listMembers, type Member, removeMember, setMember } from '../../api/tenants';
import { ask } from '../../components/Dialog';
import { RoleChoice } from '../../components/fields';
import { Filter, passes } from '../../components/Filter';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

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
          {!member && <UserField taken={members.data?.map(({ name }) => name) ?? []} />}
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
      body: (
        <p>
          They keep their account, but leave this tenant’s groups and lose their roles in its repositories.
        </p>
      ),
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
      <p class="muted small">
        Operators are admins of every tenant, whether or not they are members. Groups and roles in single
        repositories give access too.
      </p>
    </Section>
  );
}
