import { deleteDraft, type Draft, type Merge, mergeFile, readDraft, writeDraft } from '../api/drafts';
import { ApiError, unless } from '../api/error';
import { type Place, readFile, type Saved, type Stat, stat, writeFile } from '../api/files';
import { diff } from '../api/history';
import { dropRequest, type Lock, releaseLock, requestLock, takeLock } from '../api/locks';
import { getRepo } from '../api/repos';
import { reloadLocks } from '../locks/useLocks';
import { samePath } from '../paths';
import { allDrafts, dropUnsent, keepUnsent } from './unsent';

export type Version = Pick<Stat, 'type' | 'size' | 'id' | 'commit'>;

type Bytes = Uint8Array<ArrayBuffer>;
type Revision = Pick<Draft, 'id' | 'path' | 'base' | 'revision'>;

/** What an editing session needs from one branch on the server. */
export interface Remote {
  stat(path: string): Promise<Version | undefined>;
  read(path: string, version: Version, firstBytes?: number): Promise<Uint8Array>;
  write(path: string, bytes: Bytes, ifMatch?: string, message?: string): Promise<Saved>;
  /** Where a file that was at `path` in `commit` is now, if it was moved. */
  movedTo(path: string, commit: string): Promise<string | undefined>;
  /** Undefined if the server cannot merge the two. */
  merge(path: string, base: string | undefined, bytes: Bytes): Promise<Merge | undefined>;

  lock(path: string, hold: string, mode?: 'renew' | 'force'): Promise<unknown>;
  unlock(path: string, hold: string): Promise<unknown>;
  request(path: string, hold: string): Promise<Pick<Lock, 'hold'>>;
  withdraw(path: string): Promise<unknown>;
  /** Has the session told of the locks afresh. */
  reloadLocks(): Promise<void>;

  drafts(path: string): Promise<Draft[]>;
  readDraft(draft: Draft): Promise<Uint8Array | undefined>;
  writeDraft(draft: Revision, bytes: Bytes, cancel?: AbortSignal): Promise<unknown>;
  /** Keeps a draft in this browser, until a later `drafts` sends it or it is written or deleted. */
  keepUnsent(draft: Revision, bytes: Bytes): void;
  deleteDraft(draft: Pick<Draft, 'id' | 'revision'>, cancel?: AbortSignal): Promise<unknown>;
}

/** Three renewals long, so that two may fail. */
const ttl = 45;

const repositoryGone = 'This repository was renamed or deleted, or you may no longer read it. Ask an admin.';

const shortestWaitMs = 8_000;
const longestWaitMs = 120_000;
const slowestBytesPerMs = 50;

/**
 * Gives up on a node that hangs, so that the next try can reach another. The limit doubles each time
 * that it is reached, so a cluster that is merely slow still gets its answer through.
 */
function impatient() {
  let waitMs = shortestWaitMs;
  return async <T>(send: (signal: AbortSignal) => Promise<T>, size = 0, cancel?: AbortSignal): Promise<T> => {
    const signal = AbortSignal.timeout(Math.ceil(waitMs + size / slowestBytesPerMs));
    try {
      const answer = await send(cancel ? AbortSignal.any([signal, cancel]) : signal);
      waitMs = Math.max(shortestWaitMs, waitMs * 0.9);
      return answer;
    } finally {
      if (signal.aborted) waitMs = Math.min(waitMs * 2, longestWaitMs);
    }
  };
}

function unlessUnmergeable(error: unknown): undefined {
  if (error instanceof ApiError && [400, 404, 409, 413].includes(error.status)) return undefined;
  throw error;
}

/** `branch` is asked at each call, as the repository may be renamed. */
export function remoteFor(branch: () => Place): Remote {
  const at = (path: string) => ({ ...branch(), path });
  const limit = impatient();
  const find = (path: string) => limit((signal) => unless(404, stat(at(path), signal)));
  return {
    stat: find,
    read: (path, { commit, size }, firstBytes) =>
      limit((signal) => readFile({ ...at(path), ref: commit }, { signal, firstBytes }), firstBytes ?? size),
    write: (path, bytes, ifMatch, message) =>
      limit((signal) => writeFile(at(path), bytes, ifMatch, message, signal), bytes.length),
    merge: (path, base, bytes) =>
      limit((signal) => mergeFile(at(path), base, bytes, signal), 2 * bytes.length).catch(unlessUnmergeable),
    async movedTo(path, from) {
      const to = (await find(''))?.commit;
      if (to === undefined) {
        if (await unless(404, getRepo(branch()))) return undefined;
        // It is tried again quietly, as the page is about to follow a rename.
        throw new ApiError(503, { detail: repositoryGone });
      }
      let cursor: string | undefined;
      do {
        const page = await unless(404, diff(at(''), { from, to, cursor }));
        const move = page?.files.find((file) => file.from !== undefined && samePath(file.from, path));
        if (move) return move.path;
        cursor = page?.next;
      } while (cursor);
      return undefined;
    },

    lock: (path, hold, mode) =>
      limit((signal) => takeLock(at(path), { hold, ttl }, mode && { [mode]: true }, signal)),
    unlock: (path, hold) => limit((signal) => releaseLock(at(path), hold, signal)),
    request: (path, hold) => requestLock(at(path), { hold, ttl }),
    withdraw: (path) => dropRequest(at(path)),
    reloadLocks: () => reloadLocks(branch()),

    drafts: (path) => limit((signal) => allDrafts(at(path), signal)),
    readDraft: ({ id, size }) => limit((signal) => unless(404, readDraft(branch(), id, signal)), size),
    keepUnsent: (draft, bytes) => keepUnsent(at(draft.path), draft, bytes),
    async writeDraft(draft, bytes, cancel) {
      await limit((signal) => writeDraft(at(draft.path), draft, bytes, signal), bytes.length, cancel);
      dropUnsent(draft);
    },
    deleteDraft(draft, cancel) {
      dropUnsent(draft);
      return limit((signal) => unless(404, deleteDraft(branch(), draft, signal)), 0, cancel);
    },
  };
}
