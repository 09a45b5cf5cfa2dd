import { ApiError } from '../../api/error';
import { type Place, readFile, stat } from '../../api/files';
import type { FileDiff } from '../../api/history';
import { maxTextBytes } from '../../editor/content';
import { decode } from '../../editor/encoding';
import { formatSize } from '../../format';
import { withLineFeeds } from '../../textChanges';

/** Where a file's two versions are. One that was added or deleted has only one. */
export type Sides = [before: Place | undefined, after: Place | undefined];

export interface DiffProps {
  file: FileDiff;
  sides: Sides;
}

export const sidesOf = (place: Place, file: FileDiff): Sides => [
  file.old_id ? { ...place, path: file.from ?? file.path, ref: file.old_commit } : undefined,
  file.new_id ? { ...place, path: file.path, ref: file.new_commit } : undefined,
];

export const incomparable = (reason: string) =>
  new ApiError(0, { detail: `${reason} Open each version by the links above.` });

export async function readText(side: Place | undefined): Promise<string> {
  if (!side) return '';
  if ((await stat(side)).size > maxTextBytes)
    throw incomparable(`This is over ${formatSize(maxTextBytes)}, too large to compare here.`);
  const decoded = decode(await readFile(side));
  if (!decoded) throw incomparable('This is not text, so it cannot be compared here.');
  return decoded.text;
}

/** As the editor's views take it. */
export const readLines = async (side: Place | undefined) => withLineFeeds(await readText(side));
