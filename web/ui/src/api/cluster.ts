import { call, getList } from './http';

export interface Health {
  ready: boolean;
  problem?: string;
  index_lag_ms: number;
  event_lag_ms: number;
  streams: number;
}

export interface ClusterNode {
  name: string;
  url: string;
  version: string;
  up: boolean;
  /** It is the node that answered. */
  self: boolean;
  /** Messages get through between it and the node that answered. */
  linked: boolean;
  started: string;
  seen: string;
  health?: Health;
}

export const listNodes = () => getList<ClusterNode>('cluster', 'nodes');

export const isReadOnly = async () => (await call<{ read_only: boolean }>('GET', 'maintenance')).read_only;

export const setReadOnly = (read_only: boolean) => call('PUT', 'maintenance', { json: { read_only } });
