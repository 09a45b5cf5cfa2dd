import { type Place, placeRoute } from './files';
import { call } from './http';

/** A short-lived WebDAV address of a file, which needs no other credentials. */
export const createOfficeLink = (place: Place) =>
  call<{ url: string; expires: string }>('POST', placeRoute('office-links', place), {
    query: { ref: place.ref },
  });
