import { unless } from '../api/error';
import type { Place, Saved } from '../api/files';
import type { RepoName } from '../api/repos';
import type { Watch } from '../api/transfer';
import {
  deleteUpload,
  getUpload,
  type SaveOptions,
  saveUpload,
  sendPart,
  sendWhole,
  startUpload,
  type Upload,
} from '../api/uploads';
import { partBytes } from './plan';
import { retrying } from './retry';
import { saveOnce } from './saveOnce';
import { findUnfinished, forget, track } from './unfinished';

interface Request extends SaveOptions, Watch {
  repo: RepoName;
  ref?: string;
  path: string;
  file: File;
}

/**
 * Saves a file from the user's computer, through whichever nodes answer. Called again with the same large
 * file, even after a reload or a refused save, it sends only what the cluster lacks.
 */
export function uploadFile({ repo, ref, path, file, ifMatch, message, ...watch }: Request): Promise<Saved> {
  const place = { tenant: repo.tenant, repo: repo.repo, ref, path };
  return file.size > partBytes
    ? uploadInParts(place, file, { ifMatch, message }, watch)
    : saveOnce(place, file, () => sendWhole(place, file, { ifMatch, message }, watch), watch);
}

/** Gives up an upload. The server drops it by itself in time, so a failure here does no harm. */
export function discardUpload(repo: RepoName, id: string): void {
  forget(id);
  deleteUpload(repo, id).catch(() => undefined);
}

async function resumeOrStart(place: Place, file: File): Promise<Upload> {
  const known = findUnfinished(place, file);
  const upload = known && (await unless(404, getUpload(place, known.id)));
  if (known && !upload) forget(known.id);
  return upload ?? startUpload(place, file.size);
}

async function uploadInParts(place: Place, file: File, options: SaveOptions, watch: Watch): Promise<Saved> {
  const { onProgress, signal } = watch;
  let upload = await retrying(() => resumeOrStart(place, file), watch);

  const advance = async (again: boolean): Promise<Upload> => {
    const at = again ? await getUpload(place, upload.id) : upload;
    if (at.offset === at.size) return at;
    const part = file.slice(at.offset, at.offset + partBytes);
    const partWatch = { signal, onProgress: (sent: number) => onProgress?.(at.offset + sent, at.size) };
    // 409: a part whose answer was lost has arrived after all.
    return (await unless(409, sendPart(place, at, part, partWatch))) ?? getUpload(place, at.id);
  };

  const record = track(upload, place, file, options);
  try {
    for (;;) {
      record.reached(upload.offset);
      onProgress?.(upload.offset, upload.size);
      if (upload.offset === upload.size) break;
      upload = await retrying(advance, watch);
    }
    const saved = await saveOnce(place, file, () => saveUpload(place, upload.id, options), watch);
    forget(upload.id);
    return saved;
  } catch (error) {
    if (signal?.aborted) discardUpload(place, upload.id);
    throw error;
  } finally {
    record.stop();
  }
}
