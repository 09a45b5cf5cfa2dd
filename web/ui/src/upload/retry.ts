import { mayPass } from '../api/error';

const firstWaitMs = 250;
const longestWaitMs = 5_000;
/** With the waits above, about a minute: enough for a balancer to drop a dead node. */
const attempts = 16;

/** Repeats a request that is safe to repeat while nodes are away or busy. */
export async function retrying<T>(send: (again: boolean) => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await send(attempt > 1);
    } catch (error) {
      if (attempt === attempts || !mayPass(error)) throw error;
    }
    const waitMs = Math.min(firstWaitMs * 2 ** (attempt - 1), longestWaitMs);
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}
