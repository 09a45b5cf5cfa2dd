import { apiUrl, call } from './http';
import { type Entry, type Place, placeRoute } from './files';
import { repoRoute } from './repos';

export interface LastChange {
  author: string;
  time: string;
  message: string;
}

/** The commit that last changed each entry of a folder, as far as the server has looked. */
export interface Latest {
  entries: Record<string, string>;
  commits: Record<string, LastChange>;
  complete: boolean;
}

export async function listWholeFolder(place: Place): Promise<Entry[]> {
  let all: Entry[] = [];
  let cursor: string | undefined;
  do {
    const page = await call<{ entries: Entry[]; next?: string }>('GET', placeRoute('tree', place), {
      query: { ref: place.ref, cursor, limit: 100_000 },
    });
    all = all.concat(page.entries);
    cursor = page.next;
  } while (cursor);
  return all;
}

export const getLatest = (place: Place) =>
  call<Latest>('GET', placeRoute('latest', place), { query: { ref: place.ref } });

export const findPaths = (place: Place, q: string, limit: number) =>
  call<{ paths: string[]; total: number }>('GET', `${repoRoute(place)}/paths`, {
    query: { ref: place.ref, q, limit },
  });

/** A ZIP of a folder, or of the named entries in it. */
export function archiveUrl(folder: Place, names: string[] = []): string {
  const url = new URL(apiUrl(placeRoute('archive', folder)));
  const query = names.map((name) => ['name', name]);
  url.search = new URLSearchParams(folder.ref ? [['ref', folder.ref], ...query] : query).toString();
  return url.href;
}
