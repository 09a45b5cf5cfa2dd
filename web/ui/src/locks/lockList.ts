import type { Lock } from '../api/locks';
import { isAbout, type RepoEvent, type Signal } from '../events/types';
import { Store } from '../state/store';

const retryMs = 2000;
const kindOf = ({ topic }: RepoEvent) => topic.slice(topic.lastIndexOf('.') + 1);

/** The locks as they are after an event. Applying an event that they already show changes nothing. */
export function applyEvent(locks: Lock[], event: RepoEvent): Lock[] {
  const { path = '', ref = '', owner = '', hold = '', time = '', door, expires } = event;
  const isIt = (lock: Lock) =>
    lock.path === path && lock.ref === ref && lock.owner === owner && lock.hold === hold;
  switch (kindOf(event)) {
    case 'acquire':
      return locks.some(isIt) ? locks : [...locks, { path, ref, owner, hold, door, expires, since: time }];
    case 'release':
    case 'expire':
      return locks.filter((lock) => !isIt(lock));
    default:
      return locks;
  }
}

/** An event does not say who is waiting, nor how another door has qualified its lock. */
function saysAll(event: RepoEvent): boolean {
  const kind = kindOf(event);
  return kind === 'acquire'
    ? event.door === 'web' && event.actor === event.owner
    : ['release', 'expire'].includes(kind);
}

/** The locks of one repository. Events are applied as they come, so that a lock shows without a request. */
export class LockList {
  readonly locks = new Store<Lock[]>([]);

  /** What came while the list was on its way, and so may be missing from it. */
  private heard: RepoEvent[] = [];
  private loading?: Promise<void>;
  private wanted = false;
  private retry?: ReturnType<typeof setTimeout>;
  private closed = false;

  constructor(private readonly fetch: () => Promise<Lock[]>) {}

  receive(signal: Signal): void {
    if (signal.kind !== 'event') {
      void this.reload();
    } else if (isAbout(signal, 'lock')) {
      if (this.loading) this.heard.push(signal.event);
      this.locks.set(applyEvent(this.locks.value, signal.event));
      if (!saysAll(signal.event)) void this.reload();
    }
  }

  /** Resolves once a request that began after this call has ended. It never fails, but tries again later. */
  reload(): Promise<void> {
    this.wanted = true;
    return (this.loading ??= this.load());
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.retry);
  }

  private async load(): Promise<void> {
    clearTimeout(this.retry);
    let locks;
    do {
      this.wanted = false;
      this.heard = [];
      locks = await this.fetch().catch(() => undefined);
      if (locks) this.locks.set(this.heard.reduce(applyEvent, locks));
    } while (this.wanted as boolean);
    this.loading = undefined;
    if (!locks && !this.closed) this.retry = setTimeout(() => void this.reload(), retryMs);
  }
}
