import { toApiError } from '../api/error';
import type { Place } from '../api/files';
import { breakLock, type Lock, releaseLock } from '../api/locks';
import type { RepoName } from '../api/repos';
import { ask, tell } from '../components/Dialog';
import { Failure } from '../components/Notice';
import { doorOf } from './describe';
import { reloadLocks } from './useLocks';

export const placeOf = ({ tenant, repo }: RepoName, { path, ref }: Lock): Place => ({
  tenant,
  repo,
  path,
  ref,
});

/** Runs what a button asked for, and says so in a dialog if it fails. */
export function attempt(repo: RepoName, failure: string, action: Promise<unknown>): void {
  void action
    .catch((error: unknown) => tell(failure, <Failure error={toApiError(error)} />))
    .then(() => reloadLocks(repo));
}

export function release(repo: RepoName, lock: Lock, done?: () => void): void {
  attempt(repo, 'The lock was not released', releaseLock(placeOf(repo, lock), lock.hold).then(done));
}

function Consequence({ lock }: { lock: Lock }) {
  return (
    <p>
      {lock.owner} holds it through {doorOf(lock)}. They keep what they have not saved, but cannot save it
      while somebody else has the lock.
    </p>
  );
}

export function askTake(repo: RepoName, lock: Lock, take: () => Promise<unknown>): void {
  ask({
    title: `Take the lock from ${lock.owner}?`,
    submit: 'Take it',
    danger: true,
    body: <Consequence lock={lock} />,
    action: () => take().then(() => reloadLocks(repo)),
  });
}

export function askBreak(repo: RepoName, lock: Lock, done: () => void): void {
  ask({
    title: `Release ${lock.owner}’s lock on ${lock.path}?`,
    submit: 'Release it',
    danger: true,
    body: <Consequence lock={lock} />,
    action: () => breakLock(placeOf(repo, lock)).then(done),
  });
}
