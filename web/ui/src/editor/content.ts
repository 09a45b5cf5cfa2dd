import { decode, type Decoded, startsAsBinary } from './encoding';
import type { Remote, Version } from './remote';

export const maxTextBytes = 16 * 1024 * 1024;

/** A larger file is judged by its start before it is fetched. */
const smallBytes = 256 * 1024;
const headBytes = 8000;

export type Content = Decoded | 'binary' | 'too large';

export async function readContent(remote: Remote, path: string, version: Version): Promise<Content> {
  if (version.size > smallBytes && startsAsBinary(await remote.read(path, version, headBytes)))
    return 'binary';
  if (version.size > maxTextBytes) return 'too large';
  return decode(await remote.read(path, version)) ?? 'binary';
}

/** Begins to fetch a small file, so that it need not wait for the session's own look at its version. */
export function readAhead(remote: Remote, path: string, seen: Version): void {
  if (seen.size > smallBytes) return;
  const read = remote.read.bind(remote);
  const ahead = read(path, seen).catch(() => undefined);
  remote.read = async (...asked) => {
    remote.read = read;
    return (asked[1].id === seen.id ? await ahead : undefined) ?? read(...asked);
  };
}

export const textOf = (content?: Content) => (typeof content === 'object' ? content.text : undefined);
