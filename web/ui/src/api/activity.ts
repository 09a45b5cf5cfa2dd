import type { RepoEvent } from '../events/types';
import { call } from './http';
import { type RepoName, repoRoute } from './repos';

export interface PastEvent extends RepoEvent {
  sequence: number;
  actor: string;
  time: string;
  tag?: string;
}

export interface ActivityPage {
  events: PastEvent[];
  next?: number | string;
}

/** A repository's events before the given sequence number, newest first. */
export const listActivity = (repo: RepoName, limit: number, before?: number | string) =>
  call<ActivityPage>('GET', `${repoRoute(repo)}/activity`, { query: { before, limit } });
