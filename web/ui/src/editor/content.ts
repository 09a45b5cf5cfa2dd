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

export const textOf = (content?: Content) => (typeof content === 'object' ? content.text : undefined);
