import type { Claim, Door, Lock } from '../api/locks';
import { covers, samePath } from '../paths';

/** The hold of "lock and download". Its id is fixed, so that an upload from any browser can end it. */
export const downloadClaim: Claim = { hold: 'download', ttl: 'forever' };

export const isDownload = (lock: Lock) => lock.hold === downloadClaim.hold;

/** Whether a lock keeps others from saving the file at `path`. */
export const guards = (lock: Lock, path: string) => (lock.shallow ? samePath : covers)(lock.path, path);

/** Sorts locks by the entries of a folder, so that a row need not look through all of them. */
export function locksByEntry(locks: Lock[], folder: string): (name: string) => Lock[] {
  const over = locks.filter((lock) => !lock.shallow && covers(lock.path, folder));
  const depth = folder === '' ? 0 : folder.split('/').length;
  const inside = new Map<string | undefined, Lock[]>();
  for (const lock of locks.filter(({ path }) => covers(folder, path))) {
    const name = lock.path.split('/')[depth]?.normalize();
    const group = inside.get(name) ?? [];
    group.push(lock);
    inside.set(name, group);
  }
  return (name) => [...over, ...(inside.get(name.normalize()) ?? [])];
}

const doors: Record<Door, string> = {
  web: 'the web editor',
  webdav: 'Office or a network drive (WebDAV)',
  lfs: 'Git LFS',
  api: 'the command line or the API',
};

/** Where a lock was taken, to follow the word "through". */
export const doorOf = (lock: Lock) => (isDownload(lock) ? '“Lock and download”' : doors[lock.door ?? 'api']);

const list = new Intl.ListFormat('en');

/** Names users once each, with "you" for `me`. */
export const nameUsers = (users: string[], me?: string) =>
  list.format(new Set(users.map((user) => (user === me ? 'you' : user))));
