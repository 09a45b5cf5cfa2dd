import { type Place, placeRoute } from './files';
import { call } from './http';

export type ChangeKind = 'create' | 'update' | 'delete' | 'move';

export interface Commit {
  id: string;
  author: string;
  email: string;
  time: string;
  message: string;
  /** The name that the file or folder had in this commit. */
  path?: string;
  change?: ChangeKind;
}

export interface FileDiff {
  path: string;
  from?: string;
  change: ChangeKind;
  old_id?: string;
  new_id?: string;
  old_commit?: string;
  new_commit?: string;
  patch?: string;
  omitted?: 'binary' | 'too_large';
}

export const listHistory = (place: Place, cursor?: string) =>
  call<{ commits: Commit[]; next?: string }>('GET', placeRoute('history', place), {
    query: { ref: place.ref, cursor },
  });

/** What differs under `place.path` between two commits; `from` defaults to the parent of `to`. */
export const diff = (place: Place, query: { to: string; from?: string; cursor?: string }) =>
  call<{ files: FileDiff[]; next?: string }>('GET', placeRoute('diff', place), { query });

export interface DeletedFile {
  path: string;
  /** The last commit that had it. */
  commit: string;
  deleted_in: string;
  author: string;
  time: string;
  message: string;
}

/** A page can be empty and still have a next one. */
export const listDeleted = (place: Place, cursor?: string) =>
  call<{ files: DeletedFile[]; next?: string }>('GET', placeRoute('deleted', place), {
    query: { ref: place.ref, cursor },
  });
