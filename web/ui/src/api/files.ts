import { encodePath } from '../paths';
import { apiUrl, call, getBytes, type Options } from './http';
import { type RepoName, repoRoute } from './repos';

/** A file or folder on a branch, tag or commit. Without `ref`, on the default branch. */
export interface Place extends RepoName {
  path: string;
  ref?: string;
}

export interface Entry {
  name: string;
  type: 'file' | 'dir' | 'symlink' | 'submodule';
  size: number;
  id: string;
}

export interface Stat extends Entry {
  path: string;
  commit: string;
  ref_type: 'branch' | 'tag' | 'commit';
}

export interface Change {
  op: 'put' | 'delete' | 'move' | 'copy' | 'mkdir' | 'restore';
  path: string;
  from?: string;
  content?: string;
  commit?: string;
  if_match?: string;
}

export interface Saved {
  commit: string;
  id: string;
}

export const placeRoute = (kind: string, place: Place) =>
  `${repoRoute(place)}/${kind}/${encodePath(place.path)}`;

export const stat = (place: Place, signal?: AbortSignal) =>
  call<Stat>('GET', placeRoute('stat', place), { query: { ref: place.ref }, signal });

export const readFile = (place: Place, options?: Pick<Options, 'signal' | 'firstBytes' | 'offset'>) =>
  getBytes(placeRoute('files', place), { ref: place.ref }, options);

export const fileUrl = (place: Place) => apiUrl(placeRoute('files', place), { ref: place.ref });

export const downloadUrl = (place: Place) =>
  apiUrl(placeRoute('files', place), { ref: place.ref, download: true });

/** Creates a file, or replaces the version `ifMatch` (a blob id, or "*" for any). */
export const writeFile = (
  place: Place,
  body: BodyInit,
  ifMatch?: string,
  message?: string,
  signal?: AbortSignal,
) =>
  call<Saved>('PUT', placeRoute('files', place), {
    query: { ref: place.ref, message },
    body,
    ifMatch,
    signal,
  });

export const commit = (place: Place, message: string, ...changes: Change[]) =>
  call('POST', `${repoRoute(place)}/commits`, { query: { ref: place.ref }, json: { message, changes } });
