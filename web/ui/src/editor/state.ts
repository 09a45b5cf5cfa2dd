import type { Draft, MergePart } from '../api/drafts';
import type { ApiError } from '../api/error';
import type { Lock } from '../api/locks';
import { Store } from '../state/store';
import type { Content } from './content';
import type { DraftState } from './draftKeeper';
import type { Encoding } from './encoding';
import type { LockState } from './lockKeeper';
import type { Version } from './remote';

/** The text at one moment. */
export interface Snapshot {
  text: string;
  /** Nothing has changed since. */
  isCurrent(): boolean;
  markSaved(): void;
}

/** Whatever holds the text while it is edited. */
export interface Buffer {
  /** Shows `text` in a way that undo cannot take back, and counts it as changed if it differs from `saved`. */
  load(text: string, saved?: string): void;
  snapshot(): Snapshot;
  isDirty(): boolean;
}

export type Fetched = Version & { content: Content };

/** The user and somebody else have changed the same lines. */
export interface Overlap {
  kind: 'overlap';
  parts: MergePart[];
  mine: Snapshot;
  theirs: Fetched;
}

/** Why unsaved text cannot simply be saved. A file is `replaced` by something that is not editable text. */
export type Obstacle = { kind: 'deleted' } | { kind: 'replaced'; theirs: Fetched } | Overlap;

export interface SessionState extends LockState, DraftState {
  path: string;
  content: 'loading' | 'text' | 'binary' | 'too large';
  /** Absent for text in an unknown encoding, which cannot be edited. */
  encoding?: Encoding;
  /** No file is at the path yet. */
  isNew: boolean;
  dirty: boolean;
  /** A save was asked for, and has neither succeeded nor been refused. */
  saving: boolean;
  /** This session has saved, and nobody has since. */
  saved: boolean;
  /** Somebody else's changes have been merged into the text since the user last saved or dismissed this. */
  merged: boolean;
  obstacle?: Obstacle;
  /** The overlap that the user is deciding on. It stays as it is, whatever is saved meanwhile. */
  review?: Overlap;
  /** The draft that the text came from, until the user types or saves. */
  restored?: Draft;
  otherDrafts: Draft[];
  /** Another user's lock on the file. */
  lockedBy?: Lock;
  saveError?: ApiError;
  syncError?: ApiError;
}

export class SessionStore extends Store<SessionState> {
  constructor(path: string) {
    super({
      path,
      content: 'loading',
      isNew: false,
      dirty: false,
      saving: false,
      saved: false,
      merged: false,
      holding: false,
      kept: true,
      otherDrafts: [],
    });
  }

  update(change: Partial<SessionState>): void {
    const differs = Object.entries(change).some(
      ([key, value]) => this.value[key as keyof SessionState] !== value,
    );
    if (differs) this.set({ ...this.value, ...change });
  }
}

/** Somebody who has unsaved text may always go on typing, whoever has the lock: it is kept as a draft. */
export const takesTyping = ({ encoding, dirty, lockedBy, obstacle, review }: SessionState) =>
  !!encoding && !review && (dirty || (!lockedBy && obstacle?.kind !== 'deleted'));

/** Closing the page now would lose nothing. */
export const isSafe = ({ dirty, kept, saving }: SessionState) => !saving && (kept || !dirty);
