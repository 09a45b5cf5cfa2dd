import type { Place } from '../api/files';
import { listUsages, mostUsages, type Usage, type Usages } from '../api/search';
import { childOf, pathsDownTo } from '../paths';

/** Proxies commonly refuse an address of over 8 KB. */
const longestQuery = 6000;

function inBatches(names: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const name of names) {
    const { length } = `&name=${encodeURIComponent(name)}`;
    if (length > room) {
      batches.push([]);
      room = longestQuery;
    }
    batches.at(-1)?.push(name);
    room -= length;
  }
  return batches;
}

/** The first `limit` files that refer to some entries of a folder, however many entries those are. */
export async function findUsages(
  folder: Place,
  names: string[],
  limit: number,
  signal: AbortSignal,
): Promise<Usages> {
  const batches = inBatches(names);
  if (batches.length === 1) return listUsages(folder, names, limit, signal);

  // The server leaves out only the entries of the batch that it is asked about.
  const selected = new Set(names.map((name) => childOf(folder.path, name)));
  const found = new Map<string, Usage>();
  let behind: boolean | undefined;
  let cut = false;
  for (const batch of batches) {
    const answer = await listUsages(folder, batch, mostUsages, signal);
    behind ??= answer.behind;
    cut ||= answer.total > answer.usages.length;
    for (const usage of answer.usages)
      if (!pathsDownTo(usage.path).some((path) => selected.has(path))) found.set(usage.path, usage);
  }
  return { total: found.size, behind, cut, usages: [...found.values()].slice(0, limit) };
}
