import type { Place } from '../api/files';
import { fullName } from '../api/repos';
import type { SaveOptions, Upload } from '../api/uploads';
import { stored } from '../state/stored';
import { currentUser } from '../state/user';

/** What a browser needs to carry on with an upload after a reload, given the same file again. */
export interface Unfinished extends Upload, SaveOptions {
  user?: string;
  place: Place;
  name: string;
  modified: number;
  /** When a tab last said that it is sending this. */
  busy?: number;
}

export const beatMs = 15_000;
/** A hidden tab's timers may run only once a minute. */
const silenceMs = 90_000;

export const unfinished = stored<Unfinished[]>('uploads', []);

export const isInterrupted = ({ busy = 0 }: Unfinished) => Date.now() - busy > silenceMs;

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

export const forget = (id: string) => unfinished.set(unfinished.value.filter((upload) => upload.id !== id));

/** Keeps the record of an upload that this tab is sending, until `stop` or the end of the page. */
export function track(upload: Upload, place: Place, file: File, options: SaveOptions) {
  const update = (change: Partial<Unfinished>) =>
    unfinished.set(unfinished.value.map((one) => (one.id === upload.id ? { ...one, ...change } : one)));
  const about = { user: currentUser.value?.name, place, name: file.name, modified: file.lastModified };
  forget(upload.id);
  unfinished.set([...unfinished.value, { ...upload, ...options, ...about, busy: Date.now() }]);

  const beat = setInterval(() => update({ busy: Date.now() }), beatMs);
  const stop = () => {
    clearInterval(beat);
    removeEventListener('pagehide', stop);
    update({ busy: undefined });
  };
  addEventListener('pagehide', stop);
  return { reached: (offset: number) => update({ offset }), stop };
}
