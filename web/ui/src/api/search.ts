import { encodePath } from '../paths';
import type { Place } from './files';
import { call, getList } from './http';
import { repoRoute } from './repos';

export interface Search {
  /** What was typed. Its last word may be unfinished. */
  q: string;
  /** As "tenant/repo". */
  repo?: string;
  ref?: string;
  /** The facets that were chosen, each as a filter of the query language. */
  filters?: string[];
  /** Counted from 1. */
  page?: number;
}

export interface Line {
  number: number;
  /** Escaped HTML in which only <mark> occurs. */
  html: string;
  /** The page, slide, sheet or diagram element. */
  where?: string;
}

export interface Found {
  repo: string;
  ref: string;
  path: string;
  /** Its lines are counted in extracted text, which no view shows. */
  document?: boolean;
  lines: Line[];
}

export interface Hit extends Found {
  path_html: string;
  author?: string;
  time?: string;
  tags?: string[];
  locked_by?: string;
}

export type FacetName = 'repo' | 'path' | 'type' | 'tag' | 'author' | 'date' | 'locked';

export interface FacetValue {
  value: string;
  count: number;
  filter: string;
}

export interface Answer {
  total: number;
  /** There may be more: the index has yet to take in some changes, or time ran out. */
  behind?: boolean;
}

export interface Results extends Answer {
  hits: Hit[];
  facets?: Record<FacetName, FacetValue[]>;
  suggestion?: string;
}

export const pageSize = 20;

/** The filters go first, which leaves the typed word last, and keeps them out of a quote that is still open. */
export const queryOf = ({ q, filters = [] }: Search) => [...filters, q].join(' ');

export function search(wanted: Search, signal: AbortSignal): Promise<Results> {
  const { repo, ref, page = 1 } = wanted;
  const paging = { limit: pageSize, offset: (page - 1) * pageSize };
  const query = { q: queryOf(wanted), repo, ref, ...paging, prefix: true, facets: true };
  return call('GET', 'search', { query, signal });
}

export interface Usage extends Found {
  targets: { path: string; by: 'path' | 'name' | 'type' | 'rule' | 'id'; text: string }[];
}

export interface Usages extends Answer {
  usages: Usage[];
  /** Set by the UI if there were too many to count. */
  cut?: boolean;
}

export const mostUsages = 1000;

/** What refers to some entries of a folder. */
export function listUsages(
  folder: Place,
  names: string[],
  limit: number,
  signal: AbortSignal,
): Promise<Usages> {
  const query = { ref: folder.ref, name: names, limit };
  return call('GET', `${repoRoute(folder)}/usages/${encodePath(folder.path)}`, { query, signal });
}

export interface IndexState {
  state: 'current' | 'indexing';
  files: number;
  done: number;
  pending: number;
  unreadable: number;
  bytes: number;
}

/** A node that is down or slow to answer has no `index`. */
export const listIndexes = () => getList<{ name: string; index?: IndexState }>('search/nodes', 'nodes');

/** Rebuilds the index of one node, or of all. Returns the nodes that have begun. */
export const rebuildIndex = async (node?: string) =>
  (await call<{ nodes: string[] }>('POST', 'search/rebuild', { query: { node } })).nodes;
