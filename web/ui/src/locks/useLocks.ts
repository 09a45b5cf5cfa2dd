import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { unless } from '../api/error';
import { listLocks, type Lock } from '../api/locks';
import { fullName, type RepoName } from '../api/repos';
import { subscribeToSignals } from '../events/subscribe';
import { LockList } from './lockList';

const lists = new Map<string, { list: LockList; users: number; unsubscribe: () => void }>();

/** Shares one live list of a repository's locks among all who watch it. */
export function watchLocks(repo: RepoName, listener: (locks: Lock[]) => void) {
  const name = fullName(repo);
  let shared = lists.get(name);
  if (!shared) {
    const top = { tenant: repo.tenant, repo: repo.repo, path: '' };
    const list = new LockList(async () => (await unless(404, unless(401, listLocks(top)))) ?? []);
    shared = { list, users: 0, unsubscribe: subscribeToSignals(name, (signal) => list.receive(signal)) };
    lists.set(name, shared);
    void list.reload();
  }
  const entry = shared;
  const { list } = entry;
  entry.users++;
  const unlisten = list.locks.subscribe(() => listener(list.locks.value));
  const stop = () => {
    unlisten();
    if (--entry.users > 0) return;
    lists.delete(name);
    entry.unsubscribe();
    list.close();
  };
  return { list, stop };
}

/** Shows the outcome of the user's own action even while no events arrive. */
export async function reloadLocks(repo: RepoName): Promise<void> {
  await lists.get(fullName(repo))?.list.reload();
}

export const holdsOn = (lock: Lock, branch: string) => lock.ref === branch || lock.ref === '*';

/** The live locks of a repository: those that hold on a branch, or all of them. */
export function useLocks({ tenant, repo }: RepoName, branch?: string): Lock[] {
  const [locks, setLocks] = useState<Lock[]>([]);
  useLayoutEffect(() => {
    const { list, stop } = watchLocks({ tenant, repo }, setLocks);
    setLocks(list.locks.value);
    return stop;
  }, [tenant, repo]);
  return useMemo(
    () => locks.filter((lock) => branch === undefined || holdsOn(lock, branch)),
    [locks, branch],
  );
}
