import type { Query } from '../urls';
import { ApiError, errorFrom } from './error';
import { apiUrl, credentialsRefused } from './http';

export interface Watch {
  /** Called with the number of bytes that have left the browser, and how many there are. */
  onProgress?: (sent: number, total: number) => void;
  /** Called when a try has failed, and another will follow. */
  onWait?: () => void;
  signal?: AbortSignal;
}

interface Transfer extends Watch {
  query?: Query;
  headers?: Record<string, string>;
  body: Blob | FormData;
}

/** A connection that takes no byte for this long is given up, as the server gives up its end. */
const stallMs = 60_000;

/** A browser will not read a file that has changed since it was chosen, and reports that as a network failure. */
async function requireReadable(body: Blob | FormData): Promise<void> {
  const files = body instanceof Blob ? [body] : [...body.values()].filter((value) => value instanceof Blob);
  await Promise.all(files.map((file) => file.slice(0, 1).arrayBuffer())).catch((): never => {
    const detail =
      'A file was changed or moved on your computer after you chose it. Cancel, and choose it again.';
    throw new ApiError(400, { detail });
  });
}

/** Sends a body and returns the JSON answer. It is XMLHttpRequest because fetch reports no progress. */
export async function transfer<T>(method: 'PUT' | 'POST', path: string, options: Transfer): Promise<T> {
  const { query, headers = {}, body, onProgress, signal } = options;
  signal?.throwIfAborted();
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  let stall = setTimeout(abort, stallMs);
  request.upload.onprogress = ({ loaded, total }) => {
    clearTimeout(stall);
    if (loaded < total) stall = setTimeout(abort, stallMs);
    onProgress?.(loaded, total);
  };
  request.open(method, apiUrl(path, query));
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  signal?.addEventListener('abort', abort);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(body);
  });
  clearTimeout(stall);
  signal?.removeEventListener('abort', abort);

  const { status, responseText } = request;
  if (status === 0) {
    signal?.throwIfAborted();
    await requireReadable(body);
    throw new ApiError(0);
  }
  if (status === 401) credentialsRefused.set(true);
  if (status >= 300) throw await errorFrom(new Response(responseText, { status }));
  return JSON.parse(responseText) as T;
}
