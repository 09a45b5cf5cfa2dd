import { listWholeFolder } from '../../api/browse';
import type { Entry, Place } from '../../api/files';
import { fullName } from '../../api/repos';
import { inListOrder } from './names';

const kept = 200;
const listings = new Map<string, Promise<Entry[]>>();

/**
 * Lists the folder that has the id `id` in `commit`, in the order shown. An id stands for one content for
 * ever, so after a change only the folders on its path are fetched again.
 */
export function listFolder(place: Place, commit: string, id: string): Promise<Entry[]> {
  const key = `${fullName(place)} ${id}`;
  const listing = listings.get(key) ?? listWholeFolder({ ...place, ref: commit }).then(inListOrder);
  listing.catch(() => listings.delete(key));
  listings.delete(key);
  listings.set(key, listing);
  const [oldest] = listings.keys();
  if (listings.size > kept && oldest) listings.delete(oldest);
  return listing;
}
