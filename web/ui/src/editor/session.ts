import type { Draft } from '../api/drafts';
import { ApiError, mayPass, toApiError } from '../api/error';
import type { Lock } from '../api/locks';
import { isAbout, type Signal } from '../events/types';
import { guards } from '../locks/describe';
import { covers, samePath } from '../paths';
import { Store } from '../state/store';
import { Chore, ignoreRefusal } from './chore';
import { readContent, textOf } from './content';
import { DraftKeeper, type Unsaved } from './draftKeeper';
import { decodeText, encode } from './encoding';
import { LockKeeper, renewMs } from './lockKeeper';
import { type Choice, resolve } from './merge';
import type { Remote, Version } from './remote';
import { type Buffer, type Fetched, initialState, type SessionState, type Snapshot } from './state';

/** Drafts have no events, so those that another tab or computer may be changing are looked at this often. */
const draftPollMs = 3_000;

interface Save {
  snapshot: Snapshot;
  keepLock: boolean;
  /** The path and version that the server has refused it for. */
  refusedAt?: string;
}

/**
 * One open file: it saves the text, follows the server and merges what others save. Typing never waits.
 * Only `step` replaces the text, and only if that has not changed since the new text was worked out
 * from it. The lock and the draft are kept by steps of their own, so a slow save holds up neither.
 */
export class EditSession {
  readonly state: Store<SessionState>;
  readonly lock: LockKeeper;

  private readonly draft: DraftKeeper;
  private readonly chore: Chore;
  /** What the user has decided, to be done between requests. */
  private readonly commands: (() => void)[] = [];
  private stale = true;
  /** The file is on screen, or in a tab that is. */
  private present = true;

  /** The blob that the text started from. */
  private baseId?: string;
  /** The newest version seen, even if the file has been deleted since. */
  private latest?: Fetched;
  private pending?: Save;
  private message?: string;
  /** Texts that were sent to be saved over `baseId`. One that got no answer may have been. */
  private readonly sent = new Set<Snapshot>();
  private wantsReview = false;
  private wantedDraft?: Draft;
  private draftsUnknown = false;
  private lastMove?: string;
  private locks: Lock[] = [];

  constructor(
    /** Names both the session's hold and its draft. */
    readonly id: string,
    private readonly remote: Remote,
    private readonly buffer: Buffer,
    private readonly user: string,
    path: string,
  ) {
    this.state = new Store(initialState(path));
    const report = (change: Partial<SessionState>) => this.update(change);
    this.lock = new LockKeeper(remote, id, () => this.now.path, report);
    this.draft = new DraftKeeper(remote, id, () => this.unsaved(), report);
    this.chore = new Chore(
      () => this.step(),
      (syncError) => this.update({ syncError }),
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
    this.update({ dirty });
    this.adoptRestored();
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
    this.update({ lockedBy: lockedBy ?? this.now.lockedBy });
    // The editor unlocks only after a look at the file, or typing could start from before the holder's save.
    if (!lockedBy && wasLocked) void this.refresh();
    if (lockedBy) this.chore.runIn(renewMs);
  }

  /** Saves the text as it is now, and keeps trying while the cluster does not answer. Says if it is saved. */
  async save({ message = '', keepLock = false } = {}): Promise<boolean> {
    const { dirty, isNew, encoding } = this.now;
    if (!encoding || !(dirty || isNew || this.pending || this.sent.size > 0)) return true;
    if (message) this.message = message;
    this.adoptRestored();
    this.setPending({ snapshot: this.buffer.snapshot(), keepLock });
    this.update({ saveError: undefined });
    this.stale ||= !!this.now.obstacle;
    await this.chore.run();
    return !this.pending && !this.now.saveError && !this.now.obstacle;
  }

  /** Saves the text in place of the deletion or replacement that the user was told of, and of no later one. */
  async overwrite(): Promise<void> {
    const { obstacle } = this.now;
    if (!obstacle || obstacle.kind === 'overlap') return;
    await this.command(() => {
      if (this.now.obstacle?.kind !== obstacle.kind) return;
      this.latest = obstacle.kind === 'replaced' ? obstacle.theirs : undefined;
      this.baseId = this.latest?.id;
      this.update({ obstacle: undefined, isNew: !this.latest });
      this.adoptRestored();
      this.draft.changed();
      this.setPending({ snapshot: this.buffer.snapshot(), keepLock: false });
    });
  }

  /** Merges the text as it is now, and puts what overlaps up for review. */
  startReview(): Promise<void> {
    this.wantsReview = true;
    return this.refresh();
  }

  endReview(): void {
    this.update({ review: undefined });
  }

  /** Ends the review with a choice for each conflict. */
  decide(choices: Choice[], { save = false } = {}): Promise<void> {
    const { review } = this.now;
    return this.command(() => {
      this.stale = true;
      if (review?.mine.isCurrent()) {
        this.adoptRestored();
        this.takeMerged(resolve(review.parts, choices), review.theirs);
        if (this.now.dirty) this.wantLock();
        if (save) void this.save();
      }
      this.update({ review: undefined });
    });
  }

  dismissMerged(): void {
    this.update({ merged: false });
  }

  /** Drops the unsaved changes and their draft, and shows the file as the server has it. */
  discard(): Promise<void> {
    return this.command(() => {
      this.adoptRestored();
      this.message = undefined;
      this.show(this.latest);
      this.stale = true;
      void this.lock.release();
    });
  }

  /** Carries on with one of `otherDrafts`, unless there is unsaved text by then. */
  openDraft(draft: Draft): Promise<void> {
    this.wantedDraft = draft;
    return this.refresh();
  }

  discardDraft(draft: Draft): Promise<void> {
    this.retire(draft);
    this.update({ otherDrafts: this.now.otherDrafts.filter(({ id }) => id !== draft.id) });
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

  private update(change: Partial<SessionState>): void {
    const differs = Object.entries(change).some(
      ([key, value]) => this.now[key as keyof SessionState] !== value,
    );
    if (differs) this.state.set({ ...this.now, ...change });
  }

  private command(action: () => void): Promise<void> {
    this.commands.push(action);
    return this.chore.run();
  }

  private setPending(save?: Save): void {
    this.pending = save;
    this.update({ saving: !!save });
  }

  private encoded(text: string) {
    return encode(text, this.now.encoding ?? 'UTF-8');
  }

  private unsaved(): Unsaved | undefined {
    // A restored text is on the server already, in the draft that it came from.
    if (!this.buffer.isDirty() || this.now.restored) return undefined;
    return { path: this.now.path, base: this.baseId, bytes: this.encoded(this.buffer.snapshot().text) };
  }

  private blocker(): Lock | undefined {
    return this.locks.find((lock) => lock.owner !== this.user && guards(lock, this.now.path));
  }

  private wantLock(): void {
    if (this.present && !this.blocker() && this.now.obstacle?.kind !== 'deleted') this.lock.want();
  }

  private moveTo(path: string): void {
    this.update({ path });
    this.draft.changed();
    // The server has ended the hold on the old path.
    if (this.now.dirty && !this.now.restored) this.wantLock();
    void this.lock.check();
    this.locksAre(this.locks);
  }

  /** Makes a restored draft this session's own. */
  private adoptRestored(): void {
    const { restored } = this.now;
    if (!restored) return;
    this.update({ restored: undefined });
    this.retire(restored);
  }

  private retire(draft: Draft): void {
    this.draft.supersede(draft);
    // The session that wrote it may have crashed with the lock.
    this.remote.unlock(draft.path, draft.id).catch(() => undefined);
  }

  private async step(): Promise<void> {
    for (const action of this.commands.splice(0)) action();
    // The end of a lock must be noticed even while no events arrive.
    if (this.blocker()) void this.remote.reloadLocks();
    if (this.stale || this.watchesDrafts()) {
      this.stale = false;
      await this.sync().catch((error: unknown) => {
        this.stale = true;
        throw error;
      });
    }
    if (this.pending && !this.isBehind()) await this.write(this.pending);

    if (!this.present) return;
    if (this.watchesDrafts()) this.chore.runIn(draftPollMs);
    if (this.now.lockedBy) this.chore.runIn(renewMs);
  }

  /** Another step is due, which may change the text or its base. */
  private isBehind(): boolean {
    return this.stale || this.commands.length > 0;
  }

  private watchesDrafts(): boolean {
    return this.draftsUnknown || !!this.now.restored || this.now.otherDrafts.length > 0;
  }

  private async sync(): Promise<void> {
    const askedAt = this.now.path;
    // The file opens even if its drafts cannot be listed. They are then offered later.
    const [version, drafts] = await Promise.all([
      this.locate(),
      this.remote.drafts(askedAt).catch(() => undefined),
    ]);
    this.draftsUnknown = !drafts;
    if (version) {
      const known = version.id === this.latest?.id ? this.latest.content : undefined;
      this.latest = {
        ...version,
        content: known ?? (await readContent(this.remote, this.now.path, version)),
      };
    }
    if (drafts && askedAt === this.now.path) await this.lookAtDrafts(this.draft.others(drafts));

    if (version && this.latest) await this.catchUp(this.latest);
    else if (this.latest ?? this.baseId) this.stopAt({ kind: 'deleted' });
    else if (this.now.content === 'loading') this.show();

    if (this.stale) return;
    this.wantsReview = false;
    const lockedBy = this.blocker();
    this.update({ lockedBy });
    if (!lockedBy && this.now.saveError?.status === 423) this.update({ saveError: undefined });
  }

  /** The file's current version. It is looked for under a new name too, in case a move's event was missed. */
  private async locate(): Promise<Version | undefined> {
    let version = await this.remote.stat(this.now.path);
    if (!version && this.latest && this.now.obstacle?.kind !== 'deleted') {
      const path = await this.remote.movedTo(this.now.path, this.latest.commit);
      if (path === undefined) return undefined;
      this.moveTo(path);
      version = await this.remote.stat(path);
    }
    return version?.type === 'file' ? version : undefined;
  }

  /** Opens with the newest draft, and follows that draft for as long as the user has not touched it. */
  private async lookAtDrafts(drafts: Draft[]): Promise<void> {
    const { restored, content, review } = this.now;
    const outdated =
      restored &&
      !review &&
      !drafts.some(({ id, revision }) => id === restored.id && revision === restored.revision);
    const wanted = drafts.find(({ id }) => id === this.wantedDraft?.id);
    const next = wanted ?? (content === 'loading' || outdated ? drafts[0] : undefined);
    const bytes = next && (await this.remote.readDraft(next).catch(ignoreRefusal));
    this.wantedDraft = undefined;

    if (!this.pending && (this.now.restored ?? !this.buffer.isDirty())) {
      if (next && bytes) this.restore(next, bytes);
      else if (outdated) this.show(this.latest);
    }
    this.update({ otherDrafts: this.draft.others(drafts).filter(({ id }) => id !== this.now.restored?.id) });
  }

  private restore(draft: Draft, bytes: Uint8Array): void {
    const { text, encoding = 'UTF-8' } = decodeText(bytes);
    this.buffer.load(text, textOf(this.latest?.content) ?? '');
    this.baseId = draft.base;
    this.sent.clear();
    const isNew = !draft.base && !this.latest;
    const dirty = this.buffer.isDirty();
    this.update({
      content: 'text',
      encoding,
      restored: draft,
      dirty,
      isNew,
      obstacle: undefined,
      saved: false,
    });
    // It was saved after all, just before its session ended.
    if (!dirty) this.adoptRestored();
  }

  private async catchUp(latest: Fetched): Promise<void> {
    const theirs = textOf(latest.content);
    if (latest.id === this.baseId) {
      if (!this.now.obstacle) return;
      // What stood in the way has been undone.
      if (!this.buffer.isDirty()) this.show(latest);
      else if (theirs === undefined) this.rebase(latest);
      else this.takeMerged(this.buffer.snapshot().text, latest);
      return;
    }
    const arrived = [...this.sent].find(({ text }) => text === theirs);
    if (arrived) this.wasSaved(arrived, latest);
    else if (!this.buffer.isDirty() && !this.pending) this.show(latest);
    else if (theirs === this.buffer.snapshot().text) this.show(latest);
    else await this.merge(latest);
  }

  private async merge(theirs: Fetched): Promise<void> {
    const { content } = theirs;
    if (typeof content !== 'object' || !content.encoding) {
      this.stopAt({ kind: 'replaced', theirs });
      return;
    }
    const { obstacle, review, path } = this.now;
    const asked = this.wantsReview || !!this.pending;
    if (review) this.setPending();
    if (review ?? (!asked && obstacle?.kind === 'overlap' && obstacle.theirs.id === theirs.id)) return;

    const mine = this.buffer.snapshot();
    const merged = await this.remote.merge(path, this.baseId, this.encoded(mine.text));
    if (!mine.isCurrent() || (merged && merged.id !== theirs.id)) {
      void this.refresh();
    } else if (merged?.clean) {
      this.takeMerged(resolve(merged.parts), theirs);
      this.update({ merged: true });
    } else {
      const parts = merged?.parts ?? [{ base: '', mine: mine.text, theirs: content.text }];
      const overlap = { kind: 'overlap', parts, mine, theirs } as const;
      // Unasked, the review would take the keyboard from somebody who is typing.
      if (asked || this.pending) this.update({ review: overlap });
      this.stopAt(overlap);
    }
  }

  private stopAt(obstacle: NonNullable<SessionState['obstacle']>): void {
    this.setPending();
    this.update({ obstacle, isNew: false });
    if (obstacle.kind === 'deleted') void this.lock.release();
  }

  /** Replaces the text with one that has the changes of `theirs` in it. */
  private takeMerged(text: string, theirs: Fetched): void {
    this.buffer.load(text, textOf(theirs.content));
    if (!this.buffer.isDirty()) {
      this.adoptRestored();
      this.show(theirs);
      return;
    }
    if (typeof theirs.content === 'object')
      this.update({ encoding: theirs.content.encoding ?? this.now.encoding });
    if (this.pending) this.setPending({ snapshot: this.buffer.snapshot(), keepLock: this.pending.keepLock });
    this.rebase(theirs);
  }

  /** Replaces the text with a version of the file, or with nothing for a file that is yet to be. */
  private show(version?: Fetched): void {
    const content = version?.content ?? { text: '', encoding: 'UTF-8' };
    const hadChanges = this.now.dirty;
    this.buffer.load(textOf(content) ?? '');
    this.setPending();
    this.update({
      ...(typeof content === 'object'
        ? { content: 'text', encoding: content.encoding }
        : { content, encoding: undefined }),
      restored: undefined,
      review: undefined,
      merged: false,
    });
    this.rebase(version);
    if (hadChanges) void this.lock.release();
  }

  private rebase(version?: Fetched): void {
    this.baseId = version?.id;
    this.sent.clear();
    const dirty = this.buffer.isDirty();
    this.update({ dirty, isNew: !version, saved: false, obstacle: undefined, saveError: undefined });
    this.draft.changed();
    void this.draft.flush();
  }

  private async write(save: Save): Promise<void> {
    const { snapshot } = save;
    const { path, encoding, obstacle } = this.now;
    if (obstacle) {
      this.setPending();
      return;
    }
    const attempt = `${this.baseId ?? ''}:${path}`;
    try {
      if (!snapshot.text.isWellFormed())
        throw new ApiError(400, {
          detail: 'The text has a broken character. Undo what you last pasted, then save.',
        });
      const bytes = this.encoded(snapshot.text);
      this.sent.add(snapshot);
      const { id, commit } = await this.remote.write(path, bytes, this.baseId, this.message);
      this.latest = {
        type: 'file',
        size: bytes.length,
        id,
        commit,
        content: { text: snapshot.text, encoding },
      };
      this.wasSaved(snapshot, this.latest);
    } catch (thrown) {
      const error = toApiError(thrown);
      if (mayPass(error) || error.status === 401) throw error;
      if ([404, 412, 428].includes(error.status) && save.refusedAt !== attempt) {
        save.refusedAt = attempt;
        void this.refresh();
        return;
      }
      if (error.status === 423) void this.remote.reloadLocks().then(() => this.refresh());
      if (this.pending === save) this.setPending();
      this.update({ saveError: error });
    }
  }

  private wasSaved(snapshot: Snapshot, version: Fetched): void {
    const keepLock = this.pending?.keepLock;
    snapshot.markSaved();
    this.message = undefined;
    this.rebase(version);
    if (this.pending?.snapshot.text === snapshot.text) this.setPending();
    this.update({ saved: true, merged: false });
    if (this.now.dirty) this.wantLock();
    else if (!keepLock) void this.lock.release();
  }
}
