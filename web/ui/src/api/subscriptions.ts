import { call, getList, route } from './http';

/** Stands for a tenant where operators subscribe to the events of none. */
export const noTenant = '.cluster';

export interface Subscription {
  name: string;
  owner: string;
  topics: string[];
  url?: string;
  secret?: string;
  state: 'active' | 'stopped' | 'retrying' | 'paused';
  detail?: string;
  lag: number;
  lag_exact: boolean;
  oldest?: string;
  acknowledged?: string;
}

export interface Definition {
  topics: string[];
  url?: string;
  new_secret?: boolean;
  take_over?: boolean;
}

export interface Delivery {
  id: number;
  message_id: string;
  topic: string;
  repo?: string;
  path?: string;
  redelivery?: boolean;
  state: 'delivered' | 'retrying' | 'skipped' | 'queued' | 'failed';
  attempts: number;
  time: string;
  duration_ms: number;
  status?: number;
  error?: string;
  next?: string;
}

const at = (tenant: string, name: string) => route`tenants/${tenant}/subscriptions/${name}`;

export const listSubscriptions = (tenant: string) =>
  getList<Subscription>(route`tenants/${tenant}/subscriptions`, 'subscriptions');

export const getSubscription = (tenant: string, name: string) => call<Subscription>('GET', at(tenant, name));

export const putSubscription = (tenant: string, name: string, json: Definition) =>
  call<Subscription>('PUT', at(tenant, name), { json });

export const deleteSubscription = (tenant: string, name: string) => call('DELETE', at(tenant, name));

export const rewindSubscription = (tenant: string, name: string, to: string) =>
  call<Subscription>('POST', `${at(tenant, name)}/rewind`, { json: { to } });

export const listDeliveries = (tenant: string, name: string) =>
  getList<Delivery>(`${at(tenant, name)}/deliveries`, 'deliveries');

export const actOnDelivery = (tenant: string, name: string, id: number, action: 'redeliver' | 'skip') =>
  call('POST', `${at(tenant, name)}/deliveries/${id}/${action}`);
