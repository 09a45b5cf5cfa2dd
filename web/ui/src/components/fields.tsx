import type { User } from '../api/accounts';
import { type Role, roles } from '../api/tenants';
import { Choice, Field } from './Form';

/** The name of a new user, tenant or repository. */
export function NameField({ label, initial }: { label: string; initial?: string }) {
  const rule = 'Letters, digits, - and _. Start with a letter or a digit.';
  return (
    <Field
      label={label}
      name="name"
      defaultValue={initial}
      required
      pattern="[A-Za-z0-9][A-Za-z0-9_\-]*"
      maxLength={63}
      title={rule}
      hint={rule}
    />
  );
}

export function NewPasswordField({ label = 'New password', optional = false }) {
  return (
    <Field
      label={label}
      name="password"
      type="password"
      autocomplete="new-password"
      required={!optional}
      minLength={8}
      hint={`At least 8 characters.${optional ? ' Leave it empty to get an invitation link instead.' : ''}`}
    />
  );
}

export function ProfileFields({ user }: { user?: User }) {
  return (
    <div class="pair">
      <Field label="Full name" name="full_name" defaultValue={user?.full_name} />
      <Field label="E-mail address" name="email" type="email" defaultValue={user?.email} />
    </div>
  );
}

const abilities: Record<Role, string> = {
  viewer: 'Viewer: reads files',
  editor: 'Editor: changes files',
  admin: 'Admin: manages members too',
};

export const roleOptions = roles.map((role) => [role, abilities[role]] as const);

export function RoleChoice({ initial = 'editor' }: { initial?: Role }) {
  return <Choice label="Role" name="role" options={roleOptions} initial={initial} />;
}
