import type { Lock } from '../api/locks';
import { Icon } from '../components/Icon';
import { covers } from '../paths';
import { currentUser } from '../state/user';
import { doorOf, guards, nameUsers } from './describe';

function Badge({ verb, locks }: { verb: string; locks: Lock[] }) {
  const owners = locks.map(({ owner }) => owner);
  return (
    <span class="badge warning" title={`Through ${[...new Set(locks.map(doorOf))].join(' and ')}`}>
      <Icon name="lock" />
      {`${verb} by ${nameUsers(owners, currentUser.value?.name)}`}
    </span>
  );
}

export function LockBadge({ lock }: { lock: Lock }) {
  return <Badge verb="Locked" locks={[lock]} />;
}

/** Says who has a path, or something inside it, locked. Shows nothing if nobody has. */
export function PathLockBadge({ locks, path }: { locks: Lock[]; path: string }) {
  const over = locks.filter((lock) => guards(lock, path));
  if (over.length > 0) return <Badge verb="Locked" locks={over} />;
  const inside = locks.filter((lock) => covers(path, lock.path));
  return inside.length > 0 ? <Badge verb="In use" locks={inside} /> : null;
}
