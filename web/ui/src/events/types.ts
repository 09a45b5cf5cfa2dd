import type { Door } from '../api/locks';

export interface RepoEvent {
  topic: string;
  ref?: string;
  path?: string;
  from?: string;
  commit?: string;
  actor?: string;
  time?: string;
  owner?: string;
  hold?: string;
  door?: Door;
  expires?: string;
  request?: number;
}

/** Who has a path open. */
export interface Presence {
  kind: 'presence';
  ref: string;
  path: string;
  users: string[];
}

/**
 * What a page hears about a repository. After `ready` and `gone` it must fetch its state again,
 * because events may have been missed.
 */
export type Signal = { kind: 'ready' | 'gone' } | { kind: 'event'; event: RepoEvent };

export interface Delivery {
  /** As "tenant/repo". */
  repo: string;
  signal: Signal | Presence;
}

export type Subject =
  | 'file'
  | 'folder'
  | 'lock'
  | 'branch'
  | 'repo'
  | 'tag'
  | 'comment'
  | 'description'
  | 'request'
  | 'protection'
  | 'release';

const ofWorkflow: Subject[] = ['request', 'protection', 'release'];

/** Whether a signal may mean that one of `subjects` has changed. */
export function isAbout(signal: Signal, ...subjects: Subject[]): boolean {
  return (
    signal.kind !== 'event' ||
    subjects.some((subject) =>
      signal.event.topic.startsWith(
        `cairn.${ofWorkflow.includes(subject) ? 'workflow' : 'content'}.${subject}.`,
      ),
    )
  );
}

/** Whether a signal can concern a branch. A lock on every branch has the ref "*". */
export function isOn(signal: Signal, branch: string): boolean {
  return signal.kind !== 'event' || !signal.event.ref || [branch, '*'].includes(signal.event.ref);
}
