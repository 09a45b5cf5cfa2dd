import { useLayoutEffect, useState } from 'preact/hooks';
import type { Place } from '../api/files';
import { announcePresence, endPresence } from '../api/presence';
import { fullName } from '../api/repos';
import { newId } from '../ids';
import { samePath } from '../paths';
import { subscribe } from './subscribe';

/** The server forgets a tab after 40 s. */
const repeatMs = 15_000;

/** Says that this tab has a file open, and returns the names of all who have. */
export function usePresence({ tenant, repo, ref, path }: Required<Place>): string[] {
  const [users, setUsers] = useState<string[]>([]);

  useLayoutEffect(() => {
    // Those who spell an accented name differently are at the same file.
    const place = { tenant, repo, ref, path: path.normalize() };
    const tab = newId();
    const listening = new AbortController();
    let timer: ReturnType<typeof setTimeout>;
    let heard = 0;

    const leave = () => void endPresence(place, tab).catch(() => undefined);
    const announce = async () => {
      const before = heard;
      const answer = await announcePresence(place, tab).catch(() => undefined);
      if (listening.signal.aborted) {
        leave();
        return;
      }
      if (answer && heard === before) setUsers(answer.users);
      clearTimeout(timer);
      timer = setTimeout(() => void announce(), repeatMs);
    };
    const unsubscribe = subscribe(fullName(place), (signal) => {
      if (signal.kind === 'ready') void announce();
      if (signal.kind !== 'presence' || signal.ref !== ref || !samePath(signal.path, path)) return;
      heard++;
      setUsers(signal.users);
    });
    addEventListener('pagehide', leave, { signal: listening.signal });
    void announce();

    return () => {
      listening.abort();
      clearTimeout(timer);
      unsubscribe();
      leave();
    };
  }, [tenant, repo, ref, path]);

  return users;
}
