import { ApiError, toApiError } from '../api/error';
import { isAbout, type Signal } from '../events/types';
import { covers } from '../paths';
import { Store } from '../state/store';
import { decode, type Decoded, encode, type Encoding } from './encoding';
import type { Remote, Version } from './remote';

export const renewMs = 15_000;
export const maxTextBytes = 16 * 1024 * 1024;

/** Whatever holds the text while it is edited. */
export interface Buffer {
  load(text: string): void;
  /** The text as it is now, and a function that marks exactly that text as saved. */
  snapshot(): { text: string; markSaved: () => void };
  isDirty(): boolean;
}

export interface SessionState {
  path: string;
  content: 'loading' | 'text' | 'binary' | 'too large';
  /** Absent for text in an unknown encoding, which cannot be edited. */
  encoding?: Encoding;
  dirty: boolean;
  saving: boolean;
  /** This session has saved, and nobody has since. */
  saved: boolean;
  holding: boolean;
  /** Another user who holds the lock. */
  lockedBy?: string;
  /** The same user holds the lock in another tab or program. */
  heldElsewhere: boolean;
  /** How the file on the server has left the version that the buffer started from. */
  conflict?: 'changed' | 'deleted';
  saveError?: ApiError;
  syncError?: ApiError;
}

/**
 * One open file: it holds the lock while there are unsaved changes, saves them, and follows the
 * server. Its steps run one at a time, and none of them replaces a buffer that is dirty unless the
 * user asks for that. Typing never waits for a step.
 */
export class EditSession {
  readonly state: Store<SessionState>;

  private queue = Promise.resolve();
  private syncQueued = false;
  private timer?: ReturnType<typeof setTimeout>;
  private closed = false;
  /** The blob that the buffer started from. */
  private baseId?: string;
  /** The newest version seen on the server. */
  private latest?: Version;
  /** Set by a keystroke and cleared by a refusal, so that the loser of a race never grabs a freed lock. */
  private wantsLock = false;
  private lockedPath?: string;

  constructor(
    private readonly remote: Remote,
    private readonly buffer: Buffer,
    private readonly user: string,
    path: string,
  ) {
    const flags = { dirty: false, saving: false, saved: false, holding: false, heldElsewhere: false };
    this.state = new Store<SessionState>({ path, content: 'loading', ...flags });
  }

  /** Brings the locks and the content up to date. */
  refresh(): Promise<void> {
    if (this.syncQueued) return this.queue;
    this.syncQueued = true;
    return this.enqueue(() => {
      this.syncQueued = false;
      return this.sync();
    });
  }

  /** To be called after each change that the user makes to the buffer. */
  edited(): void {
    const dirty = this.buffer.isDirty();
    this.update({ dirty });
    if (dirty === this.wantsLock) return;
    this.wantsLock = dirty;
    void this.enqueue(() => (dirty ? this.settleLock() : this.sync()));
  }

  receive(signal: Signal): void {
    if (signal.kind !== 'event') {
      void this.refresh();
      return;
    }
    const { path, from } = signal.event;
    if (path !== undefined && from !== undefined && isAbout(signal, 'file')) {
      // The path is compared in turn, because an earlier move may still be waiting.
      void this.enqueue(async () => {
        if (from === this.path) this.update({ path });
        if (path === this.path) await this.sync();
      });
    } else if (covers(from ?? path ?? '', this.path)) {
      void this.refresh();
    }
  }

  save(): Promise<void> {
    return this.saveOver(() => this.baseId);
  }

  /** Settles a conflict in favour of the buffer. It replaces only the version that the user was told of. */
  overwrite(): Promise<void> {
    const theirs = this.state.value.conflict === 'deleted' ? undefined : this.latest?.id;
    return this.saveOver(() => theirs);
  }

  /** Drops the unsaved changes and shows the file as the server has it. */
  discard(): Promise<void> {
    return this.enqueue(async () => {
      const version = await this.locate();
      if (version) this.show(version, await this.read(version));
      await this.sync();
    });
  }

  /** Frees the lock without waiting for other steps, for a page that is going away. */
  abandonLock(): void {
    this.wantsLock = false;
    if (this.lockedPath !== undefined) void this.unlock(this.lockedPath);
  }

  close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    return this.enqueue(() => this.settleLock());
  }

  private get path(): string {
    return this.state.value.path;
  }

  private update(change: Partial<SessionState>): void {
    this.state.set({ ...this.state.value, ...change });
  }

  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue
      .then(step)
      .catch((error: unknown) => this.update({ syncError: toApiError(error) }))
      .then(() => this.keepTicking());
    return this.queue;
  }

  /**
   * Renews our lock, notices that another has run out, and retries after a failure. Each timer is
   * set after a request, as browsers slow a chain of timers in a hidden tab to one a minute.
   */
  private keepTicking(): void {
    const { lockedBy, heldElsewhere, syncError } = this.state.value;
    if (this.closed || this.timer !== undefined) return;
    if (!this.wantsLock && !lockedBy && !heldElsewhere && !syncError) return;
    this.timer = setTimeout(() => {
      void this.enqueue(async () => {
        this.timer = undefined;
        await this.settleLock({ renew: true });
        await this.sync();
      });
    }, renewMs);
  }

  private async settleLock({ renew = false } = {}): Promise<void> {
    const wanted = this.wantsLock && !this.closed && this.state.value.conflict !== 'deleted';
    const path = wanted ? this.path : undefined;
    if (this.lockedPath !== undefined && this.lockedPath !== path) await this.unlock(this.lockedPath);
    if (path === undefined || (this.state.value.holding && !renew)) return;

    // Noted first: a request that gets no answer may still have taken the lock.
    this.lockedPath = path;
    try {
      await this.remote.lock(path);
      this.update({ holding: true, lockedBy: undefined });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 423) throw error;
      this.lostLockTo(error.owner);
    }
  }

  private lostLockTo(owner?: string): void {
    this.wantsLock = false;
    this.lockedPath = undefined;
    this.update({ holding: false, lockedBy: owner });
  }

  private async unlock(path: string): Promise<void> {
    this.lockedPath = undefined;
    this.update({ holding: false });
    // A lock that cannot be released runs out by itself.
    await this.remote.unlock(path).catch(() => undefined);
  }

  private async sync(): Promise<void> {
    if (this.closed) return;
    const owners = (await this.remote.otherHolds(this.path)).map((lock) => lock.owner);
    const lockedBy = owners.find((owner) => owner !== this.user);
    if (lockedBy) this.lostLockTo(lockedBy);
    await this.syncContent();
    // Only now may the editor unlock, or typing would start from the text before the holder's save.
    this.update({ lockedBy, heldElsewhere: owners.includes(this.user), syncError: undefined });
    await this.settleLock();
  }

  private async syncContent(): Promise<void> {
    const known = this.latest;
    const version = await this.locate();
    if (!version || version.id === this.baseId) {
      this.latest = version ?? known;
      this.update({ conflict: version ? undefined : 'deleted' });
      return;
    }
    if (version.id === known?.id && this.state.value.conflict === 'changed' && this.buffer.isDirty()) return;

    const content = await this.read(version);
    const same = () => typeof content === 'object' && content.text === this.buffer.snapshot().text;
    if (!this.buffer.isDirty() || same()) {
      this.show(version, content);
    } else {
      this.latest = version;
      this.update({ conflict: 'changed' });
    }
  }

  /** The file's current version. It is looked for under a new name too, in case a move's event was missed. */
  private async locate(): Promise<Version | undefined> {
    let version = await this.remote.stat(this.path);
    if (!version && this.latest && this.state.value.conflict !== 'deleted') {
      const path = await this.remote.movedTo(this.path, this.latest.commit);
      if (path === undefined) return undefined;
      this.update({ path });
      version = await this.remote.stat(path);
    }
    return version?.type === 'file' ? version : undefined;
  }

  private async read(version: Version): Promise<Decoded | 'binary' | 'too large'> {
    if (version.size > maxTextBytes) return 'too large';
    return decode(await this.remote.read(this.path, version.commit)) ?? 'binary';
  }

  private show(version: Version, content: Decoded | 'binary' | 'too large'): void {
    const { text, encoding }: Decoded = typeof content === 'object' ? content : { text: '' };
    this.buffer.load(text);
    this.rebase(version);
    this.update({ content: typeof content === 'object' ? 'text' : content, encoding, saved: false });
  }

  private rebase(version: Version): void {
    this.baseId = version.id;
    this.latest = version;
    this.wantsLock = this.buffer.isDirty();
    this.update({ dirty: this.wantsLock, conflict: undefined, saveError: undefined });
  }

  private saveOver(versionId: () => string | undefined): Promise<void> {
    return this.enqueue(async () => {
      if (!this.buffer.isDirty()) return;
      this.update({ saving: true, saveError: undefined });
      try {
        await this.writeFollowingMoves(versionId());
      } catch (error) {
        this.update({ saveError: toApiError(error) });
      }
      this.update({ saving: false });
      await this.settleLock();
    });
  }

  private async writeFollowingMoves(ifMatch?: string): Promise<void> {
    const { path } = this;
    try {
      await this.write(ifMatch);
    } catch (error) {
      if (!(error instanceof ApiError) || ![404, 412, 423, 428].includes(error.status)) throw error;
      await this.sync();
      const { conflict, lockedBy, dirty } = this.state.value;
      if (conflict || lockedBy || !dirty) return;
      if (this.path === path) throw error;
      await this.writeFollowingMoves(ifMatch);
    }
  }

  private async write(ifMatch?: string): Promise<void> {
    const { text, markSaved } = this.buffer.snapshot();
    const { encoding } = this.state.value;
    const bytes = encoding && encode(text, encoding);
    if (!bytes) {
      throw new ApiError(0, {
        detail: 'The text has a broken character. Undo what you last pasted, then save.',
      });
    }
    const { id, commit } = await this.remote.write(this.path, bytes, ifMatch);
    markSaved();
    this.rebase({ type: 'file', size: bytes.length, id, commit });
    this.update({ saved: true });
  }
}
