/**
 * Drafts that could not be sent wait in the browser's storage, so that they outlive their page even
 * without a network. They are removed as soon as the server has them.
 */

import { type Draft, listDrafts, writeDraft } from '../api/drafts';
import type { Place } from '../api/files';
import { fullName, type RepoName } from '../api/repos';
import { stored } from '../state/stored';
import { currentUser } from '../state/user';
import { ignoreRefusal } from './chore';
import { documentWithId } from './documents';
import { decodeText, encode, type Encoding } from './encoding';

type Named = Pick<Draft, 'id' | 'revision'>;

interface Unsent extends Named, Pick<Draft, 'base'> {
  user?: string;
  place: Place;
  text: string;
  encoding?: Encoding;
}

const unsent = stored<Unsent[]>('unsent-drafts', []);

export function keepUnsent(place: Place, draft: Named & Pick<Draft, 'base'>, bytes: Uint8Array): void {
  const { id, revision, base } = draft;
  if (unsent.value.some((other) => other.id === id && other.revision >= revision)) return;
  const entry = { id, revision, base, place, user: currentUser.value?.name, ...decodeText(bytes) };
  unsent.set([...unsent.value.filter((other) => other.id !== id), entry]);
}

/** Forgets a draft, unless what waits is a later revision. */
export function dropUnsent({ id, revision }: Named): void {
  const rest = unsent.value.filter((other) => other.id !== id || other.revision > revision);
  if (rest.length < unsent.value.length) unsent.set(rest);
}

/** The user's drafts, once all that earlier pages left behind in the repository has been sent. */
export async function allDrafts(place: RepoName & Partial<Place>, signal?: AbortSignal): Promise<Draft[]> {
  for (const draft of unsent.value) {
    const isHere = draft.user === currentUser.value?.name && fullName(draft.place) === fullName(place);
    if (!isHere || documentWithId(draft.id)) continue;
    const sending = writeDraft(draft.place, draft, encode(draft.text, draft.encoding ?? 'UTF-8'), signal);
    // One that is refused waits for another day, and must not hide the others.
    await sending.then(() => dropUnsent(draft), ignoreRefusal);
  }
  return listDrafts(place, signal);
}
