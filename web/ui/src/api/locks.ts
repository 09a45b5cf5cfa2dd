import { type Place, placeRoute } from './files';
import { call, getList } from './http';
import { repoRoute } from './repos';

export type Door = 'api' | 'web' | 'webdav' | 'lfs';

export interface LockRequest {
  user: string;
  message?: string;
  time: string;
}

export interface Lock {
  path: string;
  /** A branch, or "*" for all of them. */
  ref: string;
  owner: string;
  hold: string;
  door?: Door;
  comment?: string;
  /** It holds a folder's list of names, but not what is in its files. */
  shallow?: boolean;
  since: string;
  expires?: string;
  requests?: LockRequest[];
}

/** The lock that a caller wants. */
export interface Claim {
  hold: string;
  ttl: number | 'forever';
}

type Mode = Partial<Record<'force' | 'renew', true>>;

const claimQuery = (place: Place, claim: Claim) => ({ ref: place.ref, door: 'web', ...claim });

/** The holds that cover a place or lie under it. Without `ref`, on every branch. */
export const listLocks = (place: Place) =>
  getList<Lock>(`${repoRoute(place)}/locks`, 'locks', { ref: place.ref, path: place.path || undefined });

/** The holds in every repository that the user may read. `repo` is "tenant/repo". */
export const listAllLocks = () => getList<Lock & { repo: string }>('locks', 'locks');

/** `force` takes the lock from its holder. `renew` answers 404 rather than take a lock that has ended. */
export const takeLock = (place: Place, claim: Claim, mode?: Mode, signal?: AbortSignal) =>
  call<Lock>('PUT', placeRoute('locks', place), { query: { ...claimQuery(place, claim), ...mode }, signal });

export const releaseLock = (place: Place, hold: string, signal?: AbortSignal) =>
  call('DELETE', placeRoute('locks', place), { query: { ref: place.ref, hold }, keepalive: true, signal });

/** Ends everyone's holds on a path. For admins. */
export const breakLock = (place: Place) =>
  call('DELETE', placeRoute('locks', place), { query: { ref: place.ref, force: true } });

/** Answers with the lock that is in the way, or with the caller's new one if nothing is. */
export const requestLock = (place: Place, claim: Claim) =>
  call<Lock>('POST', placeRoute('lock-requests', place), { query: claimQuery(place, claim) });

/** Withdraws the caller's request, or declines that of `user`. */
export const dropRequest = (place: Place, user?: string) =>
  call('DELETE', placeRoute('lock-requests', place), { query: { ref: place.ref, user }, keepalive: true });

export const handOver = (place: Place, to: string) =>
  call<Lock>('POST', placeRoute('handovers', place), { query: { ref: place.ref, to } });
