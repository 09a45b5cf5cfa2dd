import { useCallback } from 'preact/hooks';
import { listMembers, type Member, removeMember, setMember } from '../../api/tenants';
import { ask } from '../../components/Dialog';
import { RoleChoice } from '../../components/fields';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { useLoad } from '../../state/useLoad';

export function Members({ tenant }: { tenant: string }) {
  const members = useLoad(useCallback(() => listMembers(tenant), [tenant]));

  const askRole = (member?: Member) =>
    ask({
      title: member ? `Role of ${member.name} in ${tenant}` : `New member of ${tenant}`,
      submit: member ? 'Change role' : 'Add',
      body: (
        <>
          {!member && (
            <Field label="User name" name="name" required hint="The name that they sign in with." />
          )}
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
      <Loaded from={members}>
        {(list) => (
          <ul class="box">
            {list.map((member) => (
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
