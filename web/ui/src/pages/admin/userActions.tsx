import { createUser, inviteUser, updateUser, type User } from '../../api/accounts';
import { toApiError } from '../../api/error';
import { setMember } from '../../api/tenants';
import { ask, tell } from '../../components/Dialog';
import { NameField, NewPasswordField, ProfileFields, RoleChoice } from '../../components/fields';
import { Choice, type Values } from '../../components/Form';
import { Notice } from '../../components/Notice';
import { Secret } from '../../components/Secret';

function PasswordLink({ name, link }: { name: string; link: string }) {
  return (
    <Secret
      label="Link"
      value={link}
      hint={`Send it to ${name}. It works once, and lets them choose a password.`}
    />
  );
}

async function addUser({ text }: Values): Promise<void> {
  const { name, link } = await createUser({
    name: text('name'),
    full_name: text('full_name') || undefined,
    email: text('email') || undefined,
    password: text('password') || undefined,
  });
  const tenant = text('tenant');
  // The user exists from here on, so a failure must not hide the link.
  const failure = tenant
    ? await setMember(tenant, name, text('role')).then(() => undefined, toApiError)
    : undefined;
  if (!link && !failure) return;
  tell(
    `${name} is added`,
    <>
      {link && <PasswordLink name={name} link={link} />}
      {failure && (
        <Notice tone="error">
          They have no role yet, so add them as a member of {tenant}. {failure.message}
        </Notice>
      )}
    </>,
  );
}

export function askNewUser(tenants: string[], done: () => void): void {
  const options = [...tenants.map((name) => [name, name] as const), ['', 'None for now'] as const];
  ask({
    title: 'New user',
    submit: 'Create user',
    body: (
      <>
        <NameField label="User name" />
        <ProfileFields />
        <NewPasswordField label="Password" optional />
        <div class="pair">
          <Choice label="Tenant" name="tenant" options={options} initial="default" />
          <RoleChoice />
        </div>
      </>
    ),
    action: (values) => addUser(values).then(done),
  });
}

export function askResetLink({ name }: User): void {
  ask({
    title: `Password link for ${name}`,
    submit: 'Make link',
    body: <p>Whoever opens the link can set a new password for {name}, and is then signed in as them.</p>,
    async action() {
      const { link } = await inviteUser(name);
      tell(`Password link for ${name}`, <PasswordLink name={name} link={link} />);
    },
  });
}

export function askOperator({ name, operator }: User, done: () => void): void {
  ask({
    title: operator ? `Remove ${name} as operator?` : `Make ${name} an operator?`,
    submit: operator ? 'Remove as operator' : 'Make operator',
    body: <p>An operator is an admin of every tenant, and manages users.</p>,
    action: () => updateUser(name, { operator: !operator }).then(done),
  });
}

export function askDisabled({ name, disabled }: User, done: () => void): void {
  const verb = disabled ? 'Enable' : 'Disable';
  ask({
    title: `${verb} ${name}?`,
    submit: verb,
    danger: !disabled,
    body: <p>A disabled user cannot sign in or use tokens. Their saves stay in the history.</p>,
    action: () => updateUser(name, { disabled: !disabled }).then(done),
  });
}
