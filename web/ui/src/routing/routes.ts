import type { Place } from '../api/files';
import type { Search } from '../api/search';
import { encodePath } from '../paths';
import { withQuery } from '../urls';

const repoViews = [
  'history',
  'compare',
  'deleted',
  'activity',
  'access',
  'requests',
  'protections',
  'releases',
  'new',
] as const;
export type RepoView = (typeof repoViews)[number];

/** What else the query of a repository's page holds, such as the versions to compare. */
export type Params = Record<string, string | undefined>;

export type Route =
  | { page: 'home' | 'account' | 'users' | 'nodes' | 'cells' | 'blocks' | 'locks' | 'reviews' | 'missing' }
  | { page: 'welcome'; token: string }
  | { page: 'subscriptions'; tenant: string; name?: string }
  | { page: 'topics'; tenant?: string; pattern?: string }
  | { page: 'tenants' }
  | { page: 'styles'; name?: string }
  | { page: 'audit' }
  | { page: 'tenant'; tenant: string; tab?: string }
  | { page: 'search'; search: Search }
  | { page: 'repo'; place: Place; view?: RepoView; params: Params };

/** The address of each page, relative to the document's base. */
export const links = {
  home: './',
  account: 'account',
  locks: 'locks',
  reviews: 'reviews',
  topics: 'topics',
  users: 'admin/users',
  audit: 'admin/audit',
  nodes: 'admin/nodes',
  cells: 'admin/cells',
  blocks: 'admin/blocks',
  subscriptions: (tenant: string, name?: string) =>
    `subscriptions/${encodePath(name ? `${tenant}/${name}` : tenant)}`,
  styles: 'admin/styles',
  style: (name: string) => `admin/styles/${encodeURIComponent(name)}`,
  tenants: 'admin/tenants',
  tenant: (tenant: string, tab?: string) => withQuery(`admin/tenants/${encodeURIComponent(tenant)}`, { tab }),
  search: ({ q, repo, ref, filters, page = 1 }: Search) =>
    withQuery('search', { q, repo, ref, filter: filters, page: page > 1 ? page : undefined }),
  place: ({ tenant, repo, path, ref }: Place, view?: RepoView, params?: Params) =>
    withQuery(`ui/${encodePath(`${tenant}/${repo}/${path}`)}`, { ref, view, ...params }),
};

function segmentsOf(url: URL, base: URL): string[] | undefined {
  if (url.origin !== base.origin || !`${url.pathname}/`.startsWith(base.pathname)) return undefined;
  try {
    return url.pathname.slice(base.pathname.length).split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}

export function parseRoute(url: URL, base: URL): Route {
  const segments = segmentsOf(url, base);
  if (!segments) return { page: 'missing' };
  const param = (name: string) => url.searchParams.getAll(name).find(Boolean);
  const [first, second, third, ...rest] = segments;

  if (first === 'ui' && second && third) {
    const place = { tenant: second, repo: third, path: rest.join('/'), ref: param('ref') };
    const params = Object.fromEntries(
      [...url.searchParams].filter(([name]) => !['ref', 'view'].includes(name)),
    );
    return { page: 'repo', place, view: repoViews.find((view) => view === param('view')), params };
  }
  if (first === undefined || first === 'ui') return { page: 'home' };
  if (first === 'subscriptions' && second) return { page: 'subscriptions', tenant: second, name: third };
  if (first === 'admin' && second === 'tenants' && third)
    return { page: 'tenant', tenant: third, tab: param('tab') };
  if (first === 'admin' && second === 'styles') return { page: 'styles', name: third };
  switch (segments.join('/')) {
    case 'account':
      return { page: 'account' };
    case 'admin/tenants':
      return { page: 'tenants' };
    case 'admin/audit':
      return { page: 'audit' };
    case 'admin/users':
      return { page: 'users' };
    case 'admin/blocks':
      return { page: 'blocks' };
    case 'admin/cells':
      return { page: 'cells' };
    case 'admin/nodes':
      return { page: 'nodes' };
    case 'reviews':
      return { page: 'reviews' };
    case 'locks':
      return { page: 'locks' };
    case 'topics':
      return { page: 'topics', tenant: param('tenant'), pattern: param('topic') };
    case 'welcome':
      return { page: 'welcome', token: url.hash.slice(1) };
    case 'search': {
      const filters = [...new Set(url.searchParams.getAll('filter'))].filter(Boolean);
      const page = Number(/^[1-9]\d{0,6}$/.exec(param('page') ?? '')?.[0] ?? 1);
      const search = { q: param('q') ?? '', repo: param('repo'), ref: param('ref'), filters, page };
      return { page: 'search', search };
    }
    default:
      return { page: 'missing' };
  }
}
