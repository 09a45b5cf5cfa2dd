import type { Place } from './files';
import { call } from './http';
import { type RepoName, repoRoute } from './repos';

/** Says that a tab shows a path, and answers with all who have it open. */
export const announcePresence = (place: Place, tab: string) =>
  call<{ users: string[] }>('PUT', `${repoRoute(place)}/presence/${tab}`, {
    query: { path: place.path, ref: place.ref },
  });

export const endPresence = (repo: RepoName, tab: string) =>
  call('DELETE', `${repoRoute(repo)}/presence/${tab}`, { keepalive: true });
