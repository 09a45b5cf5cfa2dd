import type { Item } from '../api/uploads';

/** A larger file goes in parts of this size, so a broken connection costs at most one of them. */
export const partBytes = 16 << 20;
export const batchBytes = 64 << 20;
export const batchItems = 2000;

export const bytesOf = (items: Item[]) => items.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

/** Groups items into commits: the small ones together, within a batch's limits, and then each large one alone. */
export function planCommits(items: Item[]): Item[][] {
  const batches: Item[][] = [];
  const large: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = item.file?.size ?? 0;
    const batch = batches.at(-1);
    if (size > partBytes) large.push([item]);
    else if (batch && batch.length < batchItems && size <= room) {
      batch.push(item);
      room -= size;
    } else {
      batches.push([item]);
      room = batchBytes - size;
    }
  }
  return [...batches, ...large];
}
