import { apiUrl, call, route } from './http';

export const auditKinds = ['sign-in', 'refusal', 'access', 'policy', 'unlock'] as const;

export interface AuditEntry {
  id: string;
  time: string;
  kind: (typeof auditKinds)[number];
  action: string;
  actor?: string;
  tenant?: string;
  target?: string;
  detail?: string;
  address?: string;
  node?: string;
  count: number;
}

export type AuditFilter = Partial<Record<'kind' | 'actor' | 'tenant' | 'q' | 'since' | 'until', string>>;

/** A tenant's trail or, without one, the operators'. */
const trail = (tenant?: string) => (tenant ? route`tenants/${tenant}/audit` : 'audit');

export const readAudit = (tenant: string | undefined, filter: AuditFilter, cursor?: string) =>
  call<{ entries: AuditEntry[]; next?: string }>('GET', trail(tenant), { query: { ...filter, cursor } });

export const auditExportUrl = (tenant: string | undefined, filter: AuditFilter, format: 'csv' | 'json') =>
  apiUrl(trail(tenant), { ...filter, export: format });
