import { unless } from '../api/error';
import { type Place, stat } from '../api/files';
import type { Item } from '../api/uploads';
import { listFolder } from '../pages/repo/listings';
import { childOf } from '../paths';

/** The paths of those files among `items` that are in the folder already. Only folders on their way are read. */
export async function findExisting(folder: Place, items: Item[]): Promise<Set<string>> {
  const top = await unless(404, stat(folder));
  const existing = new Set<string>();
  if (top?.type !== 'dir') return existing;

  const look = async (path: string, id: string, wanted: Item[], depth: number): Promise<void> => {
    const byName = Map.groupBy(wanted, (item) => item.path.split('/')[depth]?.normalize());
    for (const entry of await listFolder({ ...folder, path }, top.commit, id)) {
      const here = byName.get(entry.name.normalize());
      if (!here) continue;
      if (entry.type === 'dir') await look(childOf(path, entry.name), entry.id, here, depth + 1);
      else
        for (const item of here)
          if (item.file && item.path.split('/').length === depth + 1) existing.add(item.path);
    }
  };
  await look(folder.path, top.id, items, 0);
  return existing;
}
