import { type ApiError, mayPass, toApiError } from '../api/error';

const firstRetryMs = 250;
/** A node that dies costs a retry or two, which is not worth a word. */
const quietRetryMs = 1_000;
const lastRetryMs = 5_000;
/** For a refusal, which only somebody's action can end. */
const refusalRetryMs = 15_000;

/**
 * Runs a step that brings the server in line with what is wanted: never twice at once, once more if it
 * was asked for meanwhile, and again after a failure.
 */
export class Chore {
  private running?: Promise<void>;
  private wanted = false;
  private timer?: ReturnType<typeof setTimeout>;
  private due = Infinity;
  private retryMs = firstRetryMs;
  private stopped = false;

  constructor(
    private readonly step: () => Promise<void>,
    private readonly report: (error?: ApiError) => void,
  ) {}

  /** Resolves once a step that began after this call has ended, well or not. */
  run(): Promise<void> {
    this.wanted = true;
    return (this.running ??= Promise.resolve().then(() => this.loop()));
  }

  /** Runs no later than this. More calls never put it off. */
  runIn(ms: number): void {
    if (this.stopped || this.due <= performance.now() + ms) return;
    clearTimeout(this.timer);
    this.due = performance.now() + ms;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      void this.run();
    }, ms);
  }

  /** Begins no more steps. */
  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private async loop(): Promise<void> {
    while (this.wanted && !this.stopped) {
      this.wanted = false;
      try {
        await this.step();
        this.retryMs = firstRetryMs;
        this.report();
      } catch (thrown) {
        const error = toApiError(thrown);
        // Each 401 brings up the form to sign in, so that waits for the user.
        if (error.status !== 401) this.runIn(mayPass(error) ? this.retryMs : refusalRetryMs);
        this.retryMs = Math.min(this.retryMs * 2, lastRetryMs);
        if (!mayPass(error) || this.retryMs > quietRetryMs) this.report(error);
      }
    }
    this.running = undefined;
  }
}

/** For a request that is worth repeating, but not worth failing a step over. */
export function ignoreRefusal(error: unknown): undefined {
  if (mayPass(error)) throw error;
  return undefined;
}
