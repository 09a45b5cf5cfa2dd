import { unless } from '../api/error';
import { type Place, readFile, type Saved, type Stat, stat, writeFile } from '../api/files';
import { diff } from '../api/history';
import { listLocks, type Lock, releaseLock, takeLock } from '../api/locks';

export type Version = Pick<Stat, 'type' | 'size' | 'id' | 'commit'>;

/** What an editing session needs from one branch on the server. */
export interface Remote {
  stat(path: string): Promise<Version | undefined>;
  read(path: string, commit: string): Promise<Uint8Array>;
  write(path: string, bytes: Uint8Array<ArrayBuffer>, ifMatch?: string): Promise<Saved>;
  /** Where a file that was at `path` in `commit` is now, if it was moved. */
  movedTo(path: string, commit: string): Promise<string | undefined>;
  /** The holds on a path, apart from this session's own. */
  otherHolds(path: string): Promise<Lock[]>;
  lock(path: string): Promise<unknown>;
  unlock(path: string): Promise<unknown>;
}

/** Three renewals long, so that two may fail. */
const lockSeconds = 45;

function newHoldId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join('-');
}

export function remoteFor(place: Place, onBranch: boolean): Remote {
  const hold = newHoldId();
  const at = (path: string) => ({ ...place, path });
  return {
    stat: (path) => unless(404, stat(at(path))),
    read: (path, commit) => readFile({ ...at(path), ref: commit }),
    write: (path, bytes, ifMatch) => writeFile(at(path), bytes, ifMatch),
    lock: (path) => takeLock(at(path), { hold, ttl: lockSeconds }),
    unlock: (path) => releaseLock(at(path), hold),
    otherHolds: async (path) =>
      (onBranch ? await listLocks(at(path)) : []).filter((lock) => lock.hold !== hold),
    async movedTo(path, from) {
      const to = (await stat(at(''))).commit;
      let cursor: string | undefined;
      do {
        const page = await diff(at(''), { from, to, cursor });
        const move = page.files.find((file) => file.from === path);
        if (move) return move.path;
        cursor = page.next;
      } while (cursor);
      return undefined;
    },
  };
}
