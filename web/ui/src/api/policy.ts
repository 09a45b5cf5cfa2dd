import { call, route } from './http';
import type { Tenant } from './tenants';

/** A ceiling of 0 is none. */
export interface Ceilings {
  max_retained_bytes: number;
  max_file_bytes: number;
  max_concurrent: number;
  max_requests: number;
  max_egress_bytes: number;
  max_transfers: number;
}

export interface TenantPolicy extends Omit<Tenant, 'state'>, Ceilings {
  state: Tenant['state'] | 'deleted' | 'erasing';
  cell: string;
  domain: string;
  moving_to?: string;
  erase_after?: string;
  revision: number;
}

export interface TenantDetails extends TenantPolicy {
  /** Absent if its storage cannot be read. */
  retained_bytes?: number;
}

export interface TenantList {
  tenants: TenantPolicy[];
  total: number;
  next?: string;
}

export interface UsagePoint {
  time: string;
  requests: number;
  refusals: number;
  bytes_in: number;
  bytes_out: number;
  retained_bytes: number;
}

export interface Usage {
  step_seconds: number;
  points: UsagePoint[];
}

type PolicyChange = Partial<Pick<TenantPolicy, keyof Ceilings | 'state' | 'domain' | 'revision'>>;

export const findTenants = (q: string, state: string, cursor?: string) =>
  call<TenantList>('GET', 'tenants', { query: { q: q || undefined, state: state || undefined, cursor } });

export const getTenant = (tenant: string) => call<TenantDetails>('GET', route`tenants/${tenant}`);

export const setPolicy = (tenant: string, change: PolicyChange) =>
  call<TenantDetails>('PATCH', route`tenants/${tenant}`, { json: change });

export const deleteTenant = (tenant: string) => call('DELETE', route`tenants/${tenant}`);

export const restoreTenant = (tenant: string) => call('POST', route`tenants/${tenant}/restore`);

export const eraseTenant = (tenant: string) => call('POST', route`tenants/${tenant}/erase`);

export const getUsage = (tenant: string, days: number) =>
  call<Usage>('GET', route`tenants/${tenant}/usage`, { query: { days } });
