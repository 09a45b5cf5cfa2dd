import type { Place } from '../api/files';
import { fullName } from '../api/repos';
import { Store } from '../state/store';
import { stored } from '../state/stored';
import { currentUser } from '../state/user';
import type { SaveOptions, Upload } from '../api/uploads';

/** What a browser needs to carry on with an upload after a reload, given the same file again. */
export interface Unfinished extends Upload, SaveOptions {
  user?: string;
  place: Place;
  name: string;
  modified: number;
}

export const unfinished = stored<Unfinished[]>('uploads', []);

/** The uploads that this page is sending now. */
export const inProgress = new Store<ReadonlySet<string>>(new Set());

export function setInProgress(id: string, running: boolean): void {
  const ids = new Set(inProgress.value);
  ids[running ? 'add' : 'delete'](id);
  inProgress.set(ids);
}

export const isOfFile = (upload: Unfinished, file: File) =>
  upload.name === file.name && upload.size === file.size && upload.modified === file.lastModified;

export const findUnfinished = (place: Place, file: File) =>
  unfinished.value.find(
    (upload) =>
      upload.user === currentUser.value?.name &&
      fullName(upload.place) === fullName(place) &&
      upload.place.path === place.path &&
      isOfFile(upload, file),
  );

const without = (id: string) => unfinished.value.filter((upload) => upload.id !== id);

export function remember(upload: Upload, place: Place, file: File, options: SaveOptions): void {
  const about = { user: currentUser.value?.name, place, name: file.name, modified: file.lastModified };
  unfinished.set([...without(upload.id), { ...upload, ...options, ...about }]);
}

export const forget = (id: string) => unfinished.set(without(id));
