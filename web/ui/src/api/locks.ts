import { type Place, placeRoute } from './files';
import { call, getList } from './http';
import { repoRoute } from './repos';

export interface Lock {
  path: string;
  ref: string;
  owner: string;
  hold: string;
}

/** The holds that cover a place or lie under it. */
export const listLocks = (place: Place) =>
  getList<Lock>(`${repoRoute(place)}/locks`, 'locks', { ref: place.ref, path: place.path || undefined });

export const takeLock = (place: Place, hold: string, ttl: number) =>
  call<Lock>('PUT', placeRoute('locks', place), { query: { ref: place.ref, hold, ttl } });

export const releaseLock = (place: Place, hold: string) =>
  call('DELETE', placeRoute('locks', place), { query: { ref: place.ref, hold }, keepalive: true });
