import type { Place } from '../../api/files';
import type { Lock } from '../../api/locks';
import { Icon } from '../../components/Icon';
import { usePresence } from '../../events/usePresence';
import { nameUsers } from '../../locks/describe';

const maxNamed = 3;

function phrase(users: string[], verb: string): string {
  const names =
    users.length > maxNamed
      ? [...users.slice(0, maxNamed - 1), `${users.length - maxNamed + 1} others`]
      : users;
  return `${nameUsers(names)} ${users.length > 1 ? 'are' : 'is'} ${verb}`;
}

/** Says who else has a file open, and who has it locked. */
export function People({ place, locks, me }: { place: Required<Place>; locks: Lock[]; me: string }) {
  const editing = [...new Set(locks.map(({ owner }) => owner))].filter((user) => user !== me);
  const viewing = usePresence(place).filter((user) => user !== me && !editing.includes(user));
  return (
    <div class="people" role="status">
      {editing.length > 0 && (
        <span class="badge warning">
          <Icon name="pencil" />
          <span class="line">{phrase(editing, 'editing')}</span>
        </span>
      )}
      {viewing.length > 0 && (
        <span class="badge" title={nameUsers(viewing)}>
          <Icon name="eye" />
          <span class="line">{phrase(viewing, 'viewing')}</span>
        </span>
      )}
    </div>
  );
}
