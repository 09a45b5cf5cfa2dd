import { useCallback } from 'preact/hooks';
import { listUsers } from '../api/accounts';
import { Field } from '../components/Form';
import { useLoad } from '../state/useLoad';
import { currentUser } from '../state/user';

/** Operators, who may list all users, get those who are not taken as suggestions. */
export function UserField({ taken }: { taken: readonly (string | undefined)[] }) {
  const users = useLoad(useCallback(async () => (currentUser.value?.operator ? listUsers() : []), []));
  const skipped = new Set(taken);
  return (
    <>
      <Field label="User name" name="name" list="users" required hint="The name that they sign in with." />
      <datalist id="users">
        {users.data
          ?.filter(({ name }) => !skipped.has(name))
          .map(({ name, full_name }) => (
            <option key={name} value={name} label={full_name} />
          ))}
      </datalist>
    </>
  );
}
