import { type Place, placeRoute } from './files';
import { apiUrl, call, getBytes, getList } from './http';
import { type RepoName, repoRoute } from './repos';

/** Unsaved text that the server keeps for one user. */
export interface Draft {
  id: string;
  path: string;
  ref: string;
  /** The blob that the text started from; absent for a new file. */
  base?: string;
  revision: number;
  size: number;
  time: string;
}

export interface Conflict {
  base: string;
  mine: string;
  theirs: string;
}

export type MergePart = { text: string } | Conflict;

export interface Merge {
  /** The version of the file that the text was merged with. */
  id: string;
  clean: boolean;
  parts: MergePart[];
}

type Bytes = Uint8Array<ArrayBuffer>;

/** Browsers let requests outlive their page only up to 64 KiB, all counted together. */
const keepaliveBytes = 30_000;

const draftRoute = (repo: RepoName, id: string) => `${repoRoute(repo)}/drafts/${id}`;

/** The user's drafts, newest first. */
export const listDrafts = (place: RepoName & Partial<Place>, signal?: AbortSignal) =>
  getList<Draft>(`${repoRoute(place)}/drafts`, 'drafts', { path: place.path, ref: place.ref }, signal);

export const draftUrl = (repo: RepoName, id: string) => apiUrl(draftRoute(repo, id));

export const readDraft = (repo: RepoName, id: string, signal?: AbortSignal) =>
  getBytes(draftRoute(repo, id), {}, { signal });

export const writeDraft = (
  place: Place,
  { id, base, revision }: Pick<Draft, 'id' | 'base' | 'revision'>,
  body: Bytes,
  signal?: AbortSignal,
) =>
  call('PUT', draftRoute(place, id), {
    query: { path: place.path, ref: place.ref, base, revision },
    body,
    keepalive: body.length < keepaliveBytes,
    signal,
  });

/** Deletes a draft, unless it has gone on to a later revision. */
export const deleteDraft = (
  repo: RepoName,
  { id, revision }: Pick<Draft, 'id' | 'revision'>,
  signal?: AbortSignal,
) => call('DELETE', draftRoute(repo, id), { query: { revision }, keepalive: true, signal });

/** Merges `body`, which started from `base`, with the file as it is now. It changes nothing. */
export const mergeFile = (place: Place, base: string | undefined, body: Bytes, signal?: AbortSignal) =>
  call<Merge>('POST', placeRoute('merge', place), { query: { ref: place.ref, base }, body, signal });
