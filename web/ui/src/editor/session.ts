import type { Draft } from '../api/drafts';
import type { Lock } from '../api/locks';
import { isAbout, type Signal } from '../events/types';
import { guards } from '../locks/describe';
import { covers, samePath } from '../paths';
import { Chore } from './chore';
import { DraftKeeper, type Unsaved } from './draftKeeper';
import { EarlierDrafts } from './earlierDrafts';
import { LockKeeper, renewMs } from './lockKeeper';
import type { Choice } from './merge';
import type { Remote, Version } from './remote';
import { type Buffer, type SessionState, SessionStore } from './state';
import { WorkingCopy } from './workingCopy';

/** Drafts have no events, so those that another tab or computer may be changing are looked at this often. */
const draftPollMs = 3_000;

/**
 * One open file: it follows the server, and gives its parts their turns. Typing never waits.
 * Only `step` replaces the text, and only if that has not changed since the new text was worked out
 * from it. The lock and the draft are kept by steps of their own, so a slow save holds up neither.
 */
export class EditSession {
  readonly state: SessionStore;
  readonly lock: LockKeeper;

  private readonly draft: DraftKeeper;
  private readonly copy: WorkingCopy;
  private readonly earlier: EarlierDrafts;
  private readonly chore: Chore;
  /** What the user has decided, to be done between requests. */
  private readonly commands: (() => void)[] = [];
  private stale = true;
  /** The file is on screen, or in a tab that is. */
  private present = true;
  private lastMove?: string;
  private locks: Lock[] = [];

  constructor(
    /** Names both the session's hold and its draft. */
    readonly id: string,
    private readonly remote: Remote,
    private readonly buffer: Buffer,
    private readonly user: string,
    path: string,
    /** A commit that had the file at `path`, in case it is moved before it has opened. */
    private readonly seenIn?: string,
  ) {
    this.state = new SessionStore(path);
    const report = (change: Partial<SessionState>) => this.state.update(change);
    this.lock = new LockKeeper(remote, id, () => this.now.path, report);
    this.draft = new DraftKeeper(remote, id, () => this.copy.unsaved(), report);
    this.copy = new WorkingCopy(remote, buffer, this.state, this.draft, {
      refresh: () => this.refresh(),
      adoptRestored: () => this.earlier.adoptRestored(),
      wantLock: () => this.wantLock(),
      releaseLock: () => this.lock.release(),
    });
    this.earlier = new EarlierDrafts(remote, this.state, this.draft, this.copy);
    this.chore = new Chore(
      () => this.step(),
      (syncError) => this.state.update({ syncError }),
    );
  }

  /** Brings the content up to date. */
  refresh(): Promise<void> {
    this.stale = true;
    return this.chore.run();
  }

  /** Tries at once all that is waiting for the server, as when the connection is back. */
  async wake(): Promise<void> {
    await Promise.all([this.refresh(), this.draft.flush(), this.now.lockError && this.lock.check()]);
  }

  /** To be called after each change that the user makes to the buffer. */
  edited(): void {
    const dirty = this.buffer.isDirty();
    this.state.update({ dirty });
    this.earlier.adoptRestored();
    this.draft.changed();
    if (dirty) {
      this.wantLock();
    } else {
      void this.lock.release();
      if (this.now.obstacle) void this.refresh();
    }
  }

  receive(signal: Signal): void {
    if (signal.kind !== 'event') {
      void this.wake();
      return;
    }
    const { path, from, commit } = signal.event;
    if (path !== undefined && from !== undefined && isAbout(signal, 'file')) {
      // The path is compared in turn, because an earlier move may still be waiting.
      void this.command(() => {
        // A commit moves a file once: a second move from its new path is of the file that was there.
        if (samePath(from, this.now.path) && commit !== this.lastMove) {
          this.lastMove = commit;
          this.moveTo(path);
        }
        this.stale ||= samePath(path, this.now.path);
      });
    } else if (isAbout(signal, 'file', 'branch', 'repo') && covers(path ?? '', this.now.path)) {
      void this.refresh();
    }
  }

  /** To be called with the branch's locks whenever they change. */
  locksAre(locks: Lock[]): void {
    const wasLocked = this.blocker();
    this.locks = locks;
    const lockedBy = this.blocker();
    this.lock.observe(locks);
    this.state.update({ lockedBy: lockedBy ?? this.now.lockedBy });
    // The editor unlocks only after a look at the file, or typing could start from before the holder's save.
    if (!lockedBy && wasLocked) void this.refresh();
    if (lockedBy) this.chore.runIn(renewMs);
  }

  /** Saves the text as it is now, and keeps trying while the cluster does not answer. Says if it is saved. */
  async save({ message = '', keepLock = false } = {}): Promise<boolean> {
    if (!this.copy.requestSave(message, keepLock)) return true;
    this.stale ||= !!this.now.obstacle;
    await this.chore.run();
    return !this.now.saving && !this.now.saveError && !this.now.obstacle;
  }

  /** Saves the text in place of the deletion or replacement that the user was told of, and of no later one. */
  async overwrite(): Promise<void> {
    const { obstacle } = this.now;
    if (!obstacle || obstacle.kind === 'overlap') return;
    await this.command(() => {
      if (this.now.obstacle?.kind === obstacle.kind) this.copy.overrule(obstacle);
    });
  }

  /** Merges the text as it is now, and puts what overlaps up for review. */
  startReview(): Promise<void> {
    this.copy.wantsReview = true;
    return this.refresh();
  }

  endReview(): void {
    this.state.update({ review: undefined });
  }

  /** Ends the review with a choice for each conflict. */
  decide(choices: Choice[], { save = false } = {}): Promise<void> {
    const { review } = this.now;
    return this.command(() => {
      this.stale = true;
      if (review?.mine.isCurrent()) {
        this.copy.settle(review, choices);
        if (this.now.dirty) this.wantLock();
        if (save) void this.save();
      }
      this.state.update({ review: undefined });
    });
  }

  dismissMerged(): void {
    this.state.update({ merged: false });
  }

  /** Drops the unsaved changes and their draft, and shows the file as the server has it. */
  discard(): Promise<void> {
    return this.command(() => this.drop());
  }

  /** Has the text saved somewhere else, and then discards it here, unless it has changed meanwhile. */
  async handOff<T>(store: (unsaved: Unsaved) => Promise<T>): Promise<T> {
    const { snapshot, ...unsaved } = this.copy.copyOut();
    const stored = await store(unsaved);
    await this.command(() => {
      if (snapshot.isCurrent()) this.drop();
    });
    return stored;
  }

  /** Carries on with one of `otherDrafts`, unless there is unsaved text by then. */
  openDraft(draft: Draft): Promise<void> {
    this.earlier.wanted = draft;
    return this.refresh();
  }

  discardDraft(draft: Draft): Promise<void> {
    this.earlier.discard(draft);
    return this.draft.flush();
  }

  sendDraft(): Promise<void> {
    return this.draft.flush();
  }

  /** The user has come back to the file. */
  enter(): void {
    this.present = true;
    void this.refresh();
  }

  /** The user has gone to another page: the lock is freed, and the text stays. */
  async leave(): Promise<void> {
    this.present = false;
    await Promise.all([this.lock.release(), this.draft.flush()]);
  }

  /** The page is going away, so nothing can wait for its turn. */
  abandon(): void {
    this.draft.abandon();
    this.lock.abandon();
  }

  close(): void {
    for (const part of [this.chore, this.lock, this.draft]) part.stop();
  }

  private get now(): SessionState {
    return this.state.value;
  }

  private command(action: () => void): Promise<void> {
    this.commands.push(action);
    return this.chore.run();
  }

  private drop(): void {
    this.copy.discard();
    this.stale = true;
    void this.lock.release();
  }

  private blocker(): Lock | undefined {
    return this.locks.find((lock) => lock.owner !== this.user && guards(lock, this.now.path));
  }

  private wantLock(): void {
    if (this.present && !this.blocker() && this.now.obstacle?.kind !== 'deleted') this.lock.want();
  }

  private moveTo(path: string): void {
    this.state.update({ path });
    this.draft.changed();
    // The server has ended the hold on the old path.
    if (this.now.dirty && !this.now.restored) this.wantLock();
    void this.lock.check();
    this.locksAre(this.locks);
  }

  private async step(): Promise<void> {
    for (const action of this.commands.splice(0)) action();
    // The end of a lock must be noticed even while no events arrive.
    if (this.blocker()) void this.remote.reloadLocks();
    if (this.stale || this.earlier.mayChange()) {
      this.stale = false;
      await this.sync().catch((error: unknown) => {
        this.stale = true;
        throw error;
      });
    }
    if (!this.isBehind()) await this.copy.writePending();

    if (!this.present) return;
    if (this.earlier.mayChange()) this.chore.runIn(draftPollMs);
    if (this.now.lockedBy) this.chore.runIn(renewMs);
  }

  /** Another step is due, which may change the text or its base. */
  private isBehind(): boolean {
    return this.stale || this.commands.length > 0;
  }

  private async sync(): Promise<void> {
    const askedAt = this.now.path;
    // The file opens even if its drafts cannot be listed. They are then offered later.
    const [version, drafts] = await Promise.all([
      this.locate(),
      this.remote.drafts(askedAt).catch(() => undefined),
    ]);
    this.earlier.unknown = !drafts || askedAt !== this.now.path;
    const latest = version && (await this.copy.fetch(version));
    if (drafts && askedAt === this.now.path) await this.earlier.lookAt(drafts);

    // If another look is due, this one may have asked under a name that the repository has just left.
    if (latest) await this.copy.catchUp(latest);
    else if (!this.stale) this.copy.noteMissing();

    if (this.stale) return;
    this.copy.wantsReview = false;
    const lockedBy = this.blocker();
    this.state.update({ lockedBy });
    if (!lockedBy && this.now.saveError?.status === 423) this.state.update({ saveError: undefined });
  }

  /** The file's current version. It is looked for under a new name too, in case a move's event was missed. */
  private async locate(): Promise<Version | undefined> {
    let version = await this.remote.stat(this.now.path);
    const seenIn = this.now.content === 'loading' ? this.seenIn : this.copy.latest?.commit;
    if (!version && seenIn && this.now.obstacle?.kind !== 'deleted') {
      const path = await this.remote.movedTo(this.now.path, seenIn);
      if (path === undefined) return undefined;
      this.moveTo(path);
      version = await this.remote.stat(path);
    }
    return version?.type === 'file' ? version : undefined;
  }
}
