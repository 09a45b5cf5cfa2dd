import type { Entry, Place, Stat } from '../../../api/files';
import { childOf } from '../../../paths';
import { listFolder } from '../listings';

export interface TreeRow {
  entry: Entry;
  path: string;
  /** From 1. */
  level: number;
  position: number;
  siblings: number;
}

/** The rows of a tree in which the folders `open` are unfolded, top to bottom. */
export function treeRows(repo: Place, root: Stat, open: ReadonlySet<string>): Promise<TreeRow[]> {
  const rowsOf = async (folder: string, id: string, level: number): Promise<TreeRow[]> => {
    const entries = await listFolder({ ...repo, path: folder }, root.commit, id);
    const rows = entries.map((entry, index) => {
      const path = childOf(folder, entry.name);
      return { entry, path, level, position: index + 1, siblings: entries.length };
    });
    const unfolded = rows.filter((row) => row.entry.type === 'dir' && open.has(row.path));
    const below = new Map(
      await Promise.all(
        unfolded.map(async (row) => [row, await rowsOf(row.path, row.entry.id, level + 1)] as const),
      ),
    );
    return rows.flatMap((row) => [row, ...(below.get(row) ?? [])]);
  };
  return rowsOf('', root.id, 1);
}
