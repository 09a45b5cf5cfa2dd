import { call } from './http';
import { type RepoName, repoRoute } from './repos';

export interface Oldness {
  before?: string;
  uncommitted: boolean;
}

/** Large files that no branch or tag has now: the largest, and the sum of all. */
export interface OldVersions {
  versions: { oid: string; size: number; path?: string; saved?: string }[];
  count: number;
  bytes: number;
}

export const listOldVersions = (repo: RepoName, { before, uncommitted }: Oldness, limit: number) =>
  call<OldVersions>('GET', `${repoRoute(repo)}/old-versions`, {
    query: { before, uncommitted: String(uncommitted), limit },
  });

export const purgeOldVersions = (repo: RepoName, which: Oldness) =>
  call<OldVersions>('POST', `${repoRoute(repo)}/old-versions/purge`, { json: which });
