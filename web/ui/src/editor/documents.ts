/** The files that are open in this browser tab. They outlive the page that shows them. This module is tiny. */

import type { Place } from '../api/files';
import { samePath } from '../paths';
import { Store } from '../state/store';
import type { EditSession } from './session';
import type { TextBuffer } from './textBuffer';

export interface OpenDocument {
  readonly session: EditSession;
  readonly buffer: TextBuffer;
  /** Where the file is now. */
  readonly place: Required<Place>;
  /** What is typed into the field for the save's message. */
  message: string;
  /** The user's choice between the text and the file's other view. */
  showsText?: boolean;
  followRename(repo: string): void;
  enter(): void;
  /** Frees the lock, and closes the document as soon as the server has all its text. */
  leave(): Promise<void>;
}

/** Replaced whenever one of them is opened or closed, or changes in a way that shows outside the editor. */
export const documents = new Store<OpenDocument[]>([]);

export const sameBranch = (a: Place, b: Place) =>
  a.tenant === b.tenant && a.repo === b.repo && a.ref === b.ref;

export const findDocument = (place: Place) =>
  documents.value.find((open) => sameBranch(open.place, place) && samePath(open.place.path, place.path));

/** The document whose hold and draft have an id. */
export const documentWithId = (id: string) => documents.value.find(({ session }) => session.id === id);

export async function leaveDocuments(): Promise<void> {
  await Promise.all(documents.value.map((open) => open.leave()));
}
