import { ApiError, unless } from '../api/error';
import { type Place, readFile, type Saved, stat } from '../api/files';
import type { Watch } from '../api/transfer';
import { partBytes } from './plan';
import { retrying } from './retry';

/** The version at `place`, if it has exactly the bytes of `file`. */
async function findSaved(place: Place, file: File, { signal }: Watch): Promise<Saved | undefined> {
  const found = await unless(404, stat(place));
  if (found?.type !== 'file' || found.size !== file.size) return undefined;
  for (let start = 0; start < file.size; start += partBytes) {
    const mine = new Uint8Array(await file.slice(start, start + partBytes).arrayBuffer());
    const theirs = await readFile(
      { ...place, ref: found.commit },
      { offset: start, firstBytes: mine.length, signal },
    );
    if (!mine.every((byte, index) => byte === theirs[index])) return undefined;
  }
  return found;
}

/** Saves with retries. A retry is refused if the try whose answer was lost went through, and that is no failure. */
export const saveOnce = (place: Place, file: File, save: () => Promise<Saved>, watch: Watch) =>
  retrying(async (again) => {
    try {
      return await save();
    } catch (error) {
      const mayBeOwn = again && error instanceof ApiError && [404, 412, 428].includes(error.status);
      const saved = mayBeOwn && (await findSaved(place, file, watch));
      if (!saved) throw error;
      return saved;
    }
  }, watch);
