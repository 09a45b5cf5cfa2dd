import { ApiError } from '../api/error';
import type { Lock } from '../api/locks';
import { Chore, ignoreRefusal } from './chore';
import type { Remote } from './remote';

export const renewMs = 15_000;

export interface LockState {
  holding: boolean;
  lockError?: ApiError;
}

/** One session's hold on its file. A hold that was refused or taken away is not tried again until `want`. */
export class LockKeeper {
  private readonly chore: Chore;
  private wanted = false;
  private holding = false;
  /** Where the hold may be: a request that got no answer may still have taken it. */
  private heldAt?: string;
  private askedAt?: string;
  private withdrawAt?: string;
  private listed = false;

  constructor(
    private readonly remote: Remote,
    private readonly hold: string,
    private readonly path: () => string,
    private readonly report: (state: Partial<LockState>) => void,
  ) {
    this.chore = new Chore(
      () => this.step(),
      (lockError) => report({ lockError }),
    );
  }

  want(): void {
    if (this.wanted) return;
    this.wanted = true;
    void this.chore.run();
  }

  /** Frees the hold, and stops waiting for it. */
  release(): Promise<void> {
    this.wanted = false;
    this.withdrawAt ??= this.askedAt;
    this.askedAt = undefined;
    return this.chore.run();
  }

  /** Renews the hold now, at the file's present path. */
  check(): Promise<void> {
    return this.chore.run();
  }

  async ask(): Promise<void> {
    const path = (this.askedAt = this.path());
    const lock = await this.remote.request(path, this.hold);
    if (lock.hold === this.hold) this.granted(path);
  }

  async take(): Promise<void> {
    const path = (this.askedAt = this.path());
    await this.remote.lock(path, this.hold, 'force');
    this.granted(path);
  }

  /** Notices a hand-over in either direction. The list may lag, so the server has the last word. */
  observe(locks: Lock[]): void {
    const listed = locks.some(({ hold }) => hold === this.hold);
    if (listed && this.askedAt !== undefined) this.granted(this.askedAt);
    else if (!listed && this.listed && this.holding) void this.chore.run();
    else if (listed && !this.listed && !this.wanted) {
      // A request that was given up has taken it after all.
      this.heldAt ??= this.path();
      void this.chore.run();
    }
    this.listed = listed;
  }

  /** Frees the hold without waiting for other requests, for a page that is going away. */
  abandon(): void {
    if (this.heldAt !== undefined) this.remote.unlock(this.heldAt, this.hold).catch(() => undefined);
    void this.release();
  }

  stop(): void {
    this.chore.stop();
  }

  private granted(path: string): void {
    // The user may have left while the answer was on its way.
    this.wanted ||= this.askedAt !== undefined;
    this.askedAt = undefined;
    this.heldAt = path;
    this.setHolding(true);
    void this.chore.run();
  }

  private setHolding(holding: boolean): void {
    this.holding = holding;
    this.report({ holding });
  }

  private async step(): Promise<void> {
    if (this.withdrawAt !== undefined) {
      await this.remote.withdraw(this.withdrawAt).catch(ignoreRefusal);
      // It may have been handed over just before.
      this.heldAt ??= this.withdrawAt;
      this.withdrawAt = undefined;
    }
    if (this.heldAt !== undefined && !(this.wanted && this.heldAt === this.path())) {
      this.setHolding(false);
      // What the server refuses to release is gone already, or runs out by itself.
      await this.remote.unlock(this.heldAt, this.hold).catch(ignoreRefusal);
      if (!this.holding) this.heldAt = undefined;
    }
    if (!this.wanted) return;

    const renewing = this.holding;
    const path = (this.heldAt = this.path());
    try {
      await this.remote.lock(path, this.hold, renewing ? 'renew' : undefined);
      this.setHolding(true);
      // Set after a request, as browsers slow a chain of timers in a hidden tab to one a minute.
      this.chore.runIn(renewMs);
    } catch (error) {
      const lost = error instanceof ApiError && (error.status === 423 || (renewing && error.status === 404));
      if (!lost) throw error;
      if (path === this.path()) this.wanted = false;
      this.heldAt = undefined;
      this.setHolding(false);
      void this.remote.reloadLocks();
    }
  }
}
