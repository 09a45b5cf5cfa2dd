import { call, getList, route } from './http';
import { type RepoName, repoRoute } from './repos';
import type { Role } from './tenants';

export interface Group {
  name: string;
  /** What it gives in the whole tenant, if anything. */
  role?: Role;
  members: string[];
  claims: string[];
}

export interface GroupDetails {
  role?: string;
  members?: string[];
  claims?: string[];
}

/** It has one of the two. */
export interface Holder {
  user?: string;
  group?: string;
}

export interface Grant extends Holder {
  role: Role;
}

const groupRoute = (tenant: string, name: string) => route`tenants/${tenant}/groups/${name}`;

export const listGroups = (tenant: string) => getList<Group>(route`tenants/${tenant}/groups`, 'groups');

export const createGroup = (tenant: string, name: string, details: GroupDetails) =>
  call('POST', route`tenants/${tenant}/groups`, { json: { name, ...details } });

export const setGroup = (tenant: string, name: string, details: GroupDetails) =>
  call('PUT', groupRoute(tenant, name), { json: details });

export const deleteGroup = (tenant: string, name: string) => call('DELETE', groupRoute(tenant, name));

export const addToGroup = (tenant: string, name: string, user: string) =>
  call('PUT', groupRoute(tenant, name) + route`/members/${user}`);

export const removeFromGroup = (tenant: string, name: string, user: string) =>
  call('DELETE', groupRoute(tenant, name) + route`/members/${user}`);

/** A repository has no name here while it is in the trash. */
export const listAllGrants = (tenant: string) =>
  getList<Grant & { repo_id: string; repo?: string }>(route`tenants/${tenant}/roles`, 'roles');

export const listGrants = (repo: RepoName) => getList<Grant>(`${repoRoute(repo)}/roles`, 'roles');

const grantRoute = (repo: RepoName, { user = '', group }: Holder) =>
  repoRoute(repo) + (group ? route`/roles/groups/${group}` : route`/roles/users/${user}`);

export const setGrant = (repo: RepoName, holder: Holder, role: string) =>
  call('PUT', grantRoute(repo, holder), { json: { role } });

export const removeGrant = (repo: RepoName, holder: Holder) => call('DELETE', grantRoute(repo, holder));
