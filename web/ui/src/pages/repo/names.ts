import type { Entry } from '../../api/files';
import type { IconName } from '../../components/Icon';

const collator = new Intl.Collator(undefined, { numeric: true });

/** Folders first, and then by name as people count: 2 before 10. */
export const inListOrder = <T extends Pick<Entry, 'name' | 'type'>>(entries: T[]) =>
  entries.toSorted(
    (a, b) => Number(b.type === 'dir') - Number(a.type === 'dir') || collator.compare(a.name, b.name),
  );

/** Splits "a.txt" into "a" and ".txt". A leading dot is part of the stem. */
export function splitName(name: string): [stem: string, extension: string] {
  const dot = name.lastIndexOf('.');
  return dot > 0 ? [name.slice(0, dot), name.slice(dot)] : [name, ''];
}

/** A name for a copy beside the original, that is not among `taken`. */
export function nameOfCopy(name: string, taken: Set<string>): string {
  const [stem, extension] = splitName(name);
  for (let count = 1; ; count++) {
    const copy = `${stem} copy${count > 1 ? ` ${count}` : ''}${extension}`;
    if (!taken.has(copy)) return copy;
  }
}

const kinds: [RegExp, IconName][] = [
  [/\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i, 'image'],
  [/\.(csv|tsv|xlsx?|ods)$/i, 'table'],
  [/\.(zip|jar|gz|7z)$/i, 'zip'],
];

export const iconOf = ({ name, type }: Pick<Entry, 'name' | 'type'>): IconName =>
  type === 'file' ? (kinds.find(([pattern]) => pattern.test(name))?.[1] ?? 'file') : type;

/** Finds the common reasons that the server will refuse a path, before any work has gone into the file. */
export function problemWithPath(path: string): string | undefined {
  for (const name of path.split('/')) {
    if (name.trim() === '') return 'A name cannot be empty. Type one, with no two slashes in a row.';
    if (/^\.(\.?|git)$/i.test(name)) return `The name ${name} is reserved. Choose another.`;
    if (/[\\\p{Cc}]/u.test(name))
      return 'A name cannot have a backslash or a control character. Use / for folders.';
    if (new TextEncoder().encode(name).length > 255) return 'That name is over 255 bytes. Shorten it.';
  }
  return undefined;
}

/** Where `folder` went, if the move of a file from `from` to `to` can be a part of the folder's own. */
export function folderAfterMove(folder: string, from: string, to: string): string | undefined {
  const rest = from.slice(folder.length);
  return folder !== '' && from.startsWith(`${folder}/`) && to.endsWith(rest)
    ? to.slice(0, -rest.length)
    : undefined;
}
