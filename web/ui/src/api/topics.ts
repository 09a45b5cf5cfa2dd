import { apiUrl, getList, route } from './http';

export interface Rule {
  role: string;
  users?: string[];
}

export interface Schema {
  type?: string | string[];
  const?: unknown;
  format?: string;
  required?: string[];
  properties?: Record<string, Schema | boolean>;
}

export interface Topic {
  name: string;
  description: string;
  policy: Record<'read' | 'publish' | 'delete', Rule>;
  schema: Schema;
  tenant?: string;
  owner?: string;
  expires?: string;
}

/** An event of any topic. */
export interface Message {
  topic: string;
  epoch: string;
  sequence: number;
  actor: string;
  time: string;
  tenant?: string;
  repo?: string;
  ref?: string;
  path?: string;
  data?: unknown;
}

// With no tenant, each of these is about the whole cluster.
export const listTopics = (tenant?: string) => getList<Topic>('topics', 'topics', { tenant });

export const asyncApiUrl = (tenant?: string) => apiUrl('asyncapi.json', { tenant });

export const tailUrl = (tenant: string | undefined, topic: string) =>
  apiUrl(tenant === undefined ? 'cluster/events' : route`tenants/${tenant}/events`, { topic });
