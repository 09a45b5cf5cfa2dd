import { type Place, placeRoute } from './files';
import { apiUrl, call, getList, route } from './http';
import type { Lock } from './locks';
import { type RepoName, repoRoute } from './repos';

/** Its lists have role:editor, role:admin, user:NAME and group:NAME. */
export interface Protection {
  branch: string;
  save: string[];
  merge: string[];
  approvals: number;
}

/** What the protections of one branch mean for the user. */
export interface Guard {
  protected: boolean;
  may_save: boolean;
  may_delete: boolean;
  approvals: number;
}

export interface BranchChange {
  branch: string;
  deleted?: boolean;
  time: string;
  request?: number;
  title?: string;
}

export interface Release {
  name: string;
  commit: string;
  notes: string;
  author: string;
  time: string;
}

export const getProtections = (repo: RepoName, ref?: string) =>
  call<{ protections: Protection[]; branch: Guard }>('GET', `${repoRoute(repo)}/protections`, {
    query: { ref },
  });

export const protect = (repo: RepoName, { branch, ...json }: Protection) =>
  call('PUT', repoRoute(repo) + route`/protections/${branch}`, { json });

export const unprotect = (repo: RepoName, branch: string) =>
  call('DELETE', repoRoute(repo) + route`/protections/${branch}`);

export const lookElsewhere = (place: Place) =>
  call<{ locks: Lock[]; changes: BranchChange[]; more: boolean }>('GET', placeRoute('elsewhere', place), {
    query: { ref: place.ref },
  });

export const listReleases = (repo: RepoName) => getList<Release>(`${repoRoute(repo)}/releases`, 'releases');

export const createRelease = (repo: RepoName, name: string, from: string | undefined, notes: string) =>
  call('POST', `${repoRoute(repo)}/releases`, { json: { name, from, notes } });

export const deleteRelease = (repo: RepoName, name: string) =>
  call('DELETE', repoRoute(repo) + route`/releases/${name}`);

export const releaseUrl = (repo: RepoName, name: string) =>
  apiUrl(repoRoute(repo) + route`/release-zips/${name}`);
