import { call, getList, route } from './http';
import type { Role } from './tenants';

export interface RepoName {
  tenant: string;
  repo: string;
}

export interface RepoSummary {
  /** Stays the same through a rename. */
  id?: string;
  name: string;
  default_branch: string;
  role?: Role;
  problem?: string;
}

export interface Repo extends RepoSummary {
  id: string;
  empty: boolean;
  role: Role;
}

export interface Branch {
  name: string;
  commit: string;
}

/** The "tenant/repo" form that search and events use. */
export const fullName = ({ tenant, repo }: RepoName) => `${tenant}/${repo}`;

export const repoRoute = ({ tenant, repo }: RepoName) => route`repos/${tenant}/${repo}`;

export const listRepos = (tenant: string) => getList<RepoSummary>(route`repos/${tenant}`, 'repos');

export const createRepo = ({ tenant, repo }: RepoName, sample = false) =>
  call('POST', route`repos/${tenant}`, { json: { name: repo, sample } });

export const getRepo = (repo: RepoName) => call<Repo>('GET', repoRoute(repo));

export const renameRepo = (repo: RepoName, name: string) =>
  call('PATCH', repoRoute(repo), { json: { name } });

export const setDefaultBranch = (repo: RepoName, name: string) =>
  call('PATCH', repoRoute(repo), { json: { default_branch: name } });

export const deleteRepo = (repo: RepoName) => call('DELETE', repoRoute(repo));

export const listBranches = (repo: RepoName) => getList<Branch>(`${repoRoute(repo)}/branches`, 'branches');

export const createBranch = (repo: RepoName, name: string, from: string) =>
  call('POST', `${repoRoute(repo)}/branches`, { json: { name, from } });

/** Where a branch or tag was before it was deleted or rewritten. */
interface FormerTip {
  ref: string;
  commit: string;
  user: string;
  time: string;
}

export const listFormerTips = (repo: RepoName) =>
  getList<FormerTip>(`${repoRoute(repo)}/former-tips`, 'tips');

export const deleteBranch = (repo: RepoName, name: string) =>
  call('DELETE', repoRoute(repo) + route`/branches/${name}`);
