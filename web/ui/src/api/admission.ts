import { call, route } from './http';

export type Limit =
  | 'tenant_requests'
  | 'tenant_egress'
  | 'tenant_concurrent'
  | 'tenant_transfers'
  | 'user_requests'
  | 'user_upload'
  | 'user_download'
  | 'fair_share'
  | 'buffers';

/** A run of times that one limit refused or delayed one user's requests on one node. */
export interface Decision {
  node: string;
  /** Absent for requests outside any tenant. */
  tenant?: string;
  user: string;
  outcome: 'refused' | 'delayed';
  limit: Limit;
  count: number;
  first: string;
  last: string;
}

export interface Recent {
  decisions: Decision[];
  /** Nodes that are up but did not answer. */
  silent: string[];
}

/** Without `tenant`, it is about all, and for operators. */
export const listDecisions = (tenant?: string) =>
  call<Recent>('GET', tenant === undefined ? 'admission' : route`tenants/${tenant}/admission`);
