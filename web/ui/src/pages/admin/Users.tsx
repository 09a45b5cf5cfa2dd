import { useCallback, useState } from 'preact/hooks';
import { listUsers, type User } from '../../api/accounts';
import { listTenants } from '../../api/tenants';
import { getSignOn } from '../../api/signOn';
import { Filter, passes } from '../../components/Filter';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Page } from '../../components/Section';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { SomeTenants } from '../tenants/SomeTenants';
import { Members } from './Members';
import { askIdentity } from './identityActions';
import { askDisabled, askNewUser, askOperator, askResetLink } from './userActions';

export function Users({ user: self }: { user: User }) {
  const all = useLoad(
    useCallback(async () => {
      const [users, tenants] = await Promise.all([listUsers(), listTenants(self.name)]);
      return { users, tenants: tenants.map(({ name }) => name) };
    }, [self.name]),
  );
  const { data, reload } = all;
  useRefresh(reload);
  const signsOn = useLoad(getSignOn).data?.enabled ?? false;
  const [filter, setFilter] = useState('');

  const add = data && (
    <button class="primary" onClick={() => askNewUser(data.tenants, reload)}>
      <Icon name="plus" /> Add user
    </button>
  );

  return (
    <Page title="Users" actions={add}>
      <Loaded from={all}>
        {({ users, tenants }) => (
          <>
            <Filter label="Find a user" among={users} value={filter} onInput={setFilter} />
            <ul class="box" aria-label="Users">
              {users
                .filter((user) => passes(filter, user.name, user.full_name, user.email))
                .map((user) => (
                  <UserRow
                    key={user.name}
                    user={user}
                    signsOn={signsOn}
                    isSelf={user.name === self.name}
                    onChange={reload}
                  />
                ))}
            </ul>
            <SomeTenants tenants={tenants.map((name) => ({ name }))}>
              {({ name }) => <Members key={`${name} ${users.length}`} tenant={name} />}
            </SomeTenants>
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface RowProps {
  user: User;
  isSelf: boolean;
  /** Whether the cluster has a sign-on provider. */
  signsOn: boolean;
  onChange: () => void;
}

function UserRow({ user, isSelf, signsOn, onChange }: RowProps) {
  return (
    <Row icon="person" title={user.name} detail={[user.full_name, user.email].filter(Boolean).join(' · ')}>
      <span class="badges">
        {user.operator && <span class="badge">Operator</span>}
        {user.identity && <span class="badge">Single sign-on</span>}
        {!user.has_password && !user.identity && <span class="badge">No password yet</span>}
        {user.disabled && <span class="badge warning">Disabled</span>}
      </span>
      <Menu label={`Actions for ${user.name}`}>
        <button onClick={() => askResetLink(user)}>Make a password link</button>
        {signsOn && <button onClick={() => askIdentity(user, onChange)}>Set who signs on</button>}
        {!isSelf && (
          <>
            <button onClick={() => askOperator(user, onChange)}>
              {user.operator ? 'Remove as operator' : 'Make operator'}
            </button>
            <button onClick={() => askDisabled(user, onChange)}>
              {user.disabled ? 'Enable' : 'Disable'}
            </button>
          </>
        )}
      </Menu>
    </Row>
  );
}
