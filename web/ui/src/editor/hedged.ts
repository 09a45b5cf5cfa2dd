import { toApiError } from '../api/error';

/**
 * Runs a job that is safe to repeat. While it has no answer, it is run again beside itself, so that the
 * balancer can give it to a node that does not hang. The first try stays, in case the cluster is only slow.
 * Each later one replaces the last, as a browser has few connections. The first outcome counts.
 */
export async function hedged(job: (signal: AbortSignal) => Promise<void>, patienceMs: () => number) {
  const first = new AbortController();
  let latest: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      const start = ({ signal }: AbortController) => {
        job(signal).then(resolve, (error: unknown) => signal.aborted || reject(toApiError(error)));
        timer = setTimeout(() => {
          latest?.abort();
          start((latest = new AbortController()));
        }, patienceMs());
      };
      start(first);
    });
  } finally {
    clearTimeout(timer);
    first.abort();
    latest?.abort();
  }
}
