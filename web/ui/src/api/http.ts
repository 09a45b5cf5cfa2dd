import { Store } from '../state/store';
import { absolute, type Query, withQuery } from '../urls';
import { ApiError, errorFrom, mayPass } from './error';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Options {
  query?: Query;
  json?: unknown;
  body?: BodyInit;
  ifMatch?: string;
  /** The cell that is to answer a call that names no tenant. */
  cell?: string;
  /** Lets the request outlive the page, if that is going away. */
  keepalive?: boolean;
  /** Gives the request up, in place of the usual time limit. */
  signal?: AbortSignal;
  /** Asks for no more than this many bytes, from the start or from `offset`. */
  firstBytes?: number;
  offset?: number;
}

/** How long a call that carries no file may take. */
const timeoutMs = 60_000;
const retryWaitsMs = [100, 700];
/** How long a read is repeated while a ceiling refuses it. */
const overLimitMs = 30_000;

/** True once the server has answered 401, until somebody signs in. */
export const credentialsRefused = new Store(false);

/** The cell to ask where a call covers all of a user's tenants, if that is not the one they signed in to. */
export const askedCell = new Store<string | undefined>(undefined);
const overviews = ['search', 'locks', 'requests'];

/** Chromium keeps the connection of a `keepalive` request that was given up, so a node that hangs would get all six. */
let leaving = false;
// Workers and unit tests have no page.
if (typeof document === 'object') {
  addEventListener('pagehide', () => (leaving = true));
  addEventListener('pageshow', () => (leaving = false));
}

export function apiUrl(path: string, query?: Query): string {
  return absolute(withQuery(`api/v1/${path}`, query));
}

function noAnswer(): never {
  throw new ApiError(0);
}

async function send(method: Method, path: string, options: Options) {
  const { query, json, body, ifMatch, keepalive, signal, firstBytes, offset = 0 } = options;
  const headers = new Headers();
  if (json !== undefined) headers.set('Content-Type', 'application/json');
  if (ifMatch) headers.set('If-Match', ifMatch === '*' ? ifMatch : `"${ifMatch}"`);
  if (askedCell.value && overviews.includes(path) && !query?.repo) headers.set('Cairn-Cell', askedCell.value);
  if (options.cell) headers.set('Cairn-Cell', options.cell);
  if (firstBytes) headers.set('Range', `bytes=${offset}-${offset + firstBytes - 1}`);
  const response = await fetch(apiUrl(path, query), {
    method,
    headers,
    body: json === undefined ? body : JSON.stringify(json),
    cache: 'no-store',
    keepalive: keepalive && leaving,
    signal,
  }).catch(noAnswer);
  if (response.status === 401) credentialsRefused.set(true);
  if (!response.ok) throw await errorFrom(response);
  return response;
}

/** How many reads are waiting out a ceiling. */
export const readsHeldBack = new Store(0);

const overLimit = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.code === 'over_limit';

/** Gives the wait before a failed read is repeated, or nothing if it is not to be. */
function readRetries(): (error: unknown) => number | undefined {
  const waitsMs = [...retryWaitsMs];
  const deadline = Date.now() + overLimitMs;
  return (error) => {
    if (!overLimit(error)) return mayPass(error) ? waitsMs.shift() : undefined;
    // A page's reads are refused together, and should not come back together.
    const waitMs = error.retryAfterMs + Math.random() * 1000;
    return Date.now() + waitMs < deadline ? waitMs : undefined;
  };
}

/**
 * A read that meets a dying node is repeated, so that the balancer can give it to another.
 * One that is over a ceiling waits its turn.
 */
async function request(method: Method, path: string, options: Options): Promise<Response> {
  const waitAfter = readRetries();
  for (;;) {
    try {
      return await send(method, path, options);
    } catch (error) {
      const waitMs = method === 'GET' && !options.signal?.aborted ? waitAfter(error) : undefined;
      if (waitMs === undefined) throw error;
      const held = Number(overLimit(error));
      readsHeldBack.set(readsHeldBack.value + held);
      await new Promise((resolve) => setTimeout(resolve, waitMs));
      readsHeldBack.set(readsHeldBack.value - held);
      if (options.signal?.aborted) throw error;
    }
  }
}

/** Calls the API and returns its JSON answer, if it has one. */
export async function call<T = undefined>(method: Method, path: string, options: Options = {}): Promise<T> {
  const signal = options.signal ?? (options.body === undefined ? AbortSignal.timeout(timeoutMs) : undefined);
  const response = await request(method, path, { ...options, signal });
  const text = await response.text().catch(noAnswer);
  return (text === '' ? undefined : JSON.parse(text)) as T;
}

export async function getBytes(path: string, query: Query, options?: Options): Promise<Uint8Array> {
  const response = await request('GET', path, { ...options, query });
  return new Uint8Array(await response.arrayBuffer().catch(noAnswer));
}

/** Fetches a list that the API wraps in an object under `key`. */
export async function getList<T>(
  path: string,
  key: string,
  query?: Query,
  signal?: AbortSignal,
): Promise<T[]> {
  return (await call<Record<string, T[] | null>>('GET', path, { query, signal }))[key] ?? [];
}

/** A template tag that escapes each value as one path segment. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
