import { encodePath } from '../paths';
import { type Place, placeRoute, type Saved } from './files';
import { call, route } from './http';
import { type RepoName, repoRoute } from './repos';
import { transfer, type Watch } from './transfer';

/** A file that arrives in parts. `offset` is how many bytes the cluster has. */
export interface Upload {
  id: string;
  size: number;
  offset: number;
}

/** A file to save under a folder. Without `file`, an empty folder. */
export interface Item {
  path: string;
  file?: File;
}

export interface SaveOptions {
  /** The version to replace, or "*" for any. Without it, the file must be new. */
  ifMatch?: string;
  message?: string;
}

const uploadRoute = (repo: RepoName, id: string) => repoRoute(repo) + route`/uploads/${id}`;

export const startUpload = (repo: RepoName, size: number) =>
  call<Upload>('POST', `${repoRoute(repo)}/uploads`, { json: { size } });

export const getUpload = (repo: RepoName, id: string) => call<Upload>('GET', uploadRoute(repo, id));

export const deleteUpload = (repo: RepoName, id: string) => call('DELETE', uploadRoute(repo, id));

export const sendPart = (repo: RepoName, { id, offset }: Upload, body: Blob, watch: Watch) =>
  transfer<Upload>('PUT', uploadRoute(repo, id), { query: { offset }, body, ...watch });

/** Saves a finished upload. That can take the server minutes, so it has no time limit. */
export const saveUpload = (place: Place, upload: string, { ifMatch, message }: SaveOptions) =>
  transfer<Saved>('POST', `${repoRoute(place)}/commits`, {
    query: { ref: place.ref },
    body: new Blob(
      [JSON.stringify({ message, changes: [{ op: 'put', path: place.path, upload, if_match: ifMatch }] })],
      { type: 'application/json' },
    ),
  });

export const sendWhole = (place: Place, body: Blob, { ifMatch, message }: SaveOptions, watch: Watch) =>
  transfer<Saved>('PUT', placeRoute('files', place), {
    query: { ref: place.ref, message },
    headers: ifMatch ? { 'If-Match': ifMatch === '*' ? ifMatch : `"${ifMatch}"` } : {},
    body,
    ...watch,
  });

function formOf(items: Item[]): FormData {
  const form = new FormData();
  for (const { path, file } of items) form.append(encodePath(file ? path : `${path}/`), file ?? new Blob());
  return form;
}

/** Saves several files, or what is in a ZIP, in one commit. */
export const sendBatch = (folder: Place, content: Item[] | File, replace: boolean, watch: Watch) =>
  transfer<{ files: number; skipped: number }>('POST', placeRoute('batch', folder), {
    query: { ref: folder.ref, replace: replace || undefined },
    body: Array.isArray(content) ? formOf(content) : content.slice(0, content.size, 'application/zip'),
    ...watch,
  });
