import { call, getList, route } from './http';

export const roles = ['viewer', 'editor', 'admin'] as const;
export type Role = (typeof roles)[number];

export interface Tenant {
  name: string;
  state: 'active' | 'suspended';
  cell: string;
  /** That of its policy. A tenant of another cell is listed without it. */
  revision?: number;
  /** A guest is no member, but has a role in some repositories. */
  role: Role | 'guest';
}

export interface Member {
  name: string;
  role: Role;
}

export interface TrashedRepo {
  id: string;
  name: string;
  deleted: string;
  deleted_by: string;
}

export const listTenants = (user: string) => getList<Tenant>(route`users/${user}/tenants`, 'tenants');

export const createTenant = (name: string) => call('POST', 'tenants', { json: { name } });

export const listMembers = (tenant: string) => getList<Member>(route`tenants/${tenant}/members`, 'members');

export const setMember = (tenant: string, user: string, role: string) =>
  call('PUT', route`tenants/${tenant}/members/${user}`, { json: { role } });

export const removeMember = (tenant: string, user: string) =>
  call('DELETE', route`tenants/${tenant}/members/${user}`);

export const listTrash = (tenant: string) => getList<TrashedRepo>(route`tenants/${tenant}/trash`, 'repos');

export const purgeRepo = (tenant: string, id: string) => call('DELETE', route`tenants/${tenant}/trash/${id}`);

export const restoreRepo = (tenant: string, id: string, name?: string) =>
  call('POST', route`tenants/${tenant}/trash/${id}/restore`, { json: { name } });
