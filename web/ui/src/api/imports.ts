import { call, getList, route } from './http';

export interface Import {
  id: string;
  name: string;
  state: 'running' | 'done' | 'failed';
  phase: string;
  /** Bytes of this phase. The total is 0 if it is not known. */
  done: number;
  total: number;
  /** Large files of old versions that the source did not have. */
  absent?: number;
  error?: string;
}

export interface Source {
  name: string;
  url: string;
  username?: string;
  password?: string;
}

export const listImports = (tenant: string) => getList<Import>(route`tenants/${tenant}/imports`, 'imports');

export const startImport = (tenant: string, json: Source) =>
  call<Import>('POST', route`tenants/${tenant}/imports`, { json });

export const cancelImport = (tenant: string, id: string) =>
  call('DELETE', route`tenants/${tenant}/imports/${id}`);
