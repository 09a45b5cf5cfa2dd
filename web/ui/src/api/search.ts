import { call } from './http';

export interface Hit {
  /** As "tenant/repo". */
  repo: string;
  ref: string;
  path: string;
  /** Escaped HTML in which only <mark> occurs. */
  fragments: string[] | null;
}

interface Results {
  total: number;
  hits: Hit[];
  /** The index has yet to take in some changes. */
  behind?: boolean;
  next?: string;
}

/** One page of hits. The cursor is the offset of its first hit. */
export async function search(q: string, repo?: string, offset = '0'): Promise<Results> {
  const page = await call<Results>('GET', 'search', { query: { q, repo, offset } });
  const end = Number(offset) + page.hits.length;
  return { ...page, next: page.hits.length > 0 && end < page.total ? String(end) : undefined };
}
