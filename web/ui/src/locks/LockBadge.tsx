import type { Place } from '../api/files';
import type { Lock } from '../api/locks';
import { Icon } from '../components/Icon';
import { covers } from '../paths';
import { nameIn } from '../state/user';
import { doorOf, guards, nameUsers } from './describe';

function Badge({ verb, tenant, locks }: { verb: string; tenant: string; locks: Lock[] }) {
  const owners = locks.map(({ owner }) => owner);
  return (
    <span class="badge warning" title={`Through ${[...new Set(locks.map(doorOf))].join(' and ')}`}>
      <Icon name="lock" />
      {`${verb} by ${nameUsers(owners, nameIn(tenant))}`}
    </span>
  );
}

/** Says who has a path, or something inside it, locked. Shows nothing if nobody has. */
export function PathLockBadge({ locks, place: { tenant, path } }: { locks: Lock[]; place: Place }) {
  const over = locks.filter((lock) => guards(lock, path));
  if (over.length > 0) return <Badge verb="Locked" tenant={tenant} locks={over} />;
  const inside = locks.filter((lock) => covers(path, lock.path));
  return inside.length > 0 ? <Badge verb="In use" tenant={tenant} locks={inside} /> : null;
}
