import { mayPass, toApiError } from '../api/error';
import type { Watch } from '../api/transfer';

const firstWaitMs = 250;
const longestWaitMs = 5_000;
/** With the waits above, about a minute: enough for a balancer to drop a dead node. */
const attempts = 16;

/** Repeats a request that is safe to repeat while nodes are away or busy. */
export async function retrying<T>(
  send: (again: boolean) => Promise<T>,
  { signal, onWait }: Watch = {},
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await send(attempt > 1);
    } catch (error) {
      // Maintenance lasts too long to wait for unexplained.
      if (attempt === attempts || !mayPass(error) || toApiError(error).code === 'read_only') throw error;
    }
    onWait?.();
    const waitMs = Math.min(firstWaitMs * 2 ** (attempt - 1), longestWaitMs);
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}
