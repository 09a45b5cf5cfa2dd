import type { Draft } from '../api/drafts';
import { ApiError, mayPass, toApiError } from '../api/error';
import { readContent, textOf } from './content';
import type { DraftKeeper, Unsaved } from './draftKeeper';
import { decodeText, encode } from './encoding';
import { type Choice, resolve } from './merge';
import type { Remote, Version } from './remote';
import type { Buffer, Fetched, Obstacle, Overlap, SessionStore, Snapshot } from './state';

interface Save {
  snapshot: Snapshot;
  keepLock: boolean;
  /** The path and version that the server has refused it for. */
  refusedAt?: string;
}

/** What a working copy asks of its session. */
interface Host {
  refresh(): Promise<void>;
  adoptRestored(): void;
  wantLock(): void;
  releaseLock(): Promise<void>;
}

/** A text and the version that it started from. It saves the text, and merges what others save. */
export class WorkingCopy {
  /** The newest version seen, even if the file has been deleted since. */
  latest?: Fetched;
  /** The next overlap is put up for review. */
  wantsReview = false;

  /** The blob that the text started from. */
  private baseId?: string;
  private pending?: Save;
  private message?: string;
  /** Texts that were sent to be saved over `baseId`. One that got no answer may have been. */
  private readonly sent = new Set<Snapshot>();

  constructor(
    private readonly remote: Remote,
    private readonly buffer: Buffer,
    private readonly state: SessionStore,
    private readonly draft: DraftKeeper,
    private readonly host: Host,
  ) {}

  unsaved(): Unsaved | undefined {
    // A restored text is on the server already, in the draft that it came from.
    if (!this.buffer.isDirty() || this.state.value.restored) return undefined;
    return {
      path: this.state.value.path,
      base: this.baseId,
      bytes: this.encoded(this.buffer.snapshot().text),
    };
  }

  /** The text as it is now, to be saved somewhere else. */
  copyOut(): Unsaved & { snapshot: Snapshot } {
    const snapshot = this.buffer.snapshot();
    return { path: this.state.value.path, base: this.baseId, bytes: this.toSave(snapshot), snapshot };
  }

  /** Replacing the text would lose nothing that the user has done in this session. */
  isUntouched(): boolean {
    return !this.pending && (!!this.state.value.restored || !this.buffer.isDirty());
  }

  /** Marks the text as it is now for `writePending`. Says if there is anything to save. */
  requestSave(message: string, keepLock: boolean): boolean {
    const { dirty, isNew, encoding } = this.state.value;
    if (!encoding || !(dirty || isNew || this.pending || this.sent.size > 0)) return false;
    if (message) this.message = message;
    this.host.adoptRestored();
    this.setPending({ snapshot: this.buffer.snapshot(), keepLock });
    this.state.update({ saveError: undefined });
    return true;
  }

  /** Starts from what stands in the way, so that the next save replaces it. */
  overrule(obstacle: Obstacle): void {
    this.latest = obstacle.kind === 'replaced' ? obstacle.theirs : undefined;
    this.baseId = this.latest?.id;
    this.state.update({ obstacle: undefined, isNew: !this.latest });
    this.host.adoptRestored();
    this.draft.changed();
    this.setPending({ snapshot: this.buffer.snapshot(), keepLock: false });
  }

  settle({ parts, theirs }: Overlap, choices: Choice[]): void {
    this.host.adoptRestored();
    this.takeMerged(resolve(parts, choices), theirs);
  }

  discard(): void {
    this.host.adoptRestored();
    this.message = undefined;
    this.show(this.latest);
  }

  async fetch(version: Version): Promise<Fetched> {
    const known = version.id === this.latest?.id ? this.latest.content : undefined;
    const content = known ?? (await readContent(this.remote, this.state.value.path, version));
    return (this.latest = { ...version, content });
  }

  restore(draft: Draft, bytes: Uint8Array): void {
    const { text, encoding = 'UTF-8' } = decodeText(bytes);
    this.buffer.load(text, textOf(this.latest?.content) ?? '');
    this.baseId = draft.base;
    this.sent.clear();
    const isNew = !draft.base && !this.latest;
    const dirty = this.buffer.isDirty();
    this.state.update({
      content: 'text',
      encoding,
      restored: draft,
      dirty,
      isNew,
      obstacle: undefined,
      saved: false,
    });
    // It was saved after all, just before its session ended.
    if (!dirty) this.host.adoptRestored();
  }

  async catchUp(latest: Fetched): Promise<void> {
    const theirs = textOf(latest.content);
    if (latest.id === this.baseId) {
      if (!this.state.value.obstacle) return;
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

  /** There is no file at the path. */
  noteMissing(): void {
    if (this.latest ?? this.baseId) this.stopAt({ kind: 'deleted' });
    else if (this.state.value.content === 'loading') this.show();
  }

  /** Replaces the text with a version of the file, or with nothing for a file that is yet to be. */
  show(version?: Fetched): void {
    const content = version?.content ?? { text: '', encoding: 'UTF-8' };
    const hadChanges = this.state.value.dirty;
    this.buffer.load(textOf(content) ?? '');
    this.setPending();
    this.state.update({
      ...(typeof content === 'object'
        ? { content: 'text', encoding: content.encoding }
        : { content, encoding: undefined }),
      restored: undefined,
      review: undefined,
      merged: false,
    });
    this.rebase(version);
    if (hadChanges) void this.host.releaseLock();
  }

  async writePending(): Promise<void> {
    const save = this.pending;
    if (!save) return;
    const { snapshot } = save;
    const { path, encoding, obstacle } = this.state.value;
    if (obstacle) {
      this.setPending();
      return;
    }
    const attempt = `${this.baseId ?? ''}:${path}`;
    try {
      const bytes = this.toSave(snapshot);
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
        void this.host.refresh();
        return;
      }
      if (error.status === 423) void this.remote.reloadLocks().then(() => this.host.refresh());
      if (this.pending === save) this.setPending();
      this.state.update({ saveError: error });
    }
  }

  private setPending(save?: Save): void {
    this.pending = save;
    this.state.update({ saving: !!save });
  }

  private toSave({ text }: Snapshot) {
    if (text.isWellFormed()) return this.encoded(text);
    throw new ApiError(400, {
      detail: 'The text has a broken character. Undo what you last pasted, then save.',
    });
  }

  private encoded(text: string) {
    return encode(text, this.state.value.encoding ?? 'UTF-8');
  }

  private async merge(theirs: Fetched): Promise<void> {
    const { content } = theirs;
    if (typeof content !== 'object' || !content.encoding) {
      this.stopAt({ kind: 'replaced', theirs });
      return;
    }
    const { obstacle, review, path } = this.state.value;
    const asked = this.wantsReview || !!this.pending;
    if (review) this.setPending();
    if (review ?? (!asked && obstacle?.kind === 'overlap' && obstacle.theirs.id === theirs.id)) return;

    const mine = this.buffer.snapshot();
    const merged = await this.remote.merge(path, this.baseId, this.encoded(mine.text));
    if (!mine.isCurrent() || (merged && merged.id !== theirs.id)) {
      void this.host.refresh();
    } else if (merged?.clean) {
      this.takeMerged(resolve(merged.parts), theirs);
      this.state.update({ merged: true });
    } else {
      const parts = merged?.parts ?? [{ base: '', mine: mine.text, theirs: content.text }];
      const overlap = { kind: 'overlap', parts, mine, theirs } as const;
      // Unasked, the review would take the keyboard from somebody who is typing.
      if (asked || this.pending) this.state.update({ review: overlap });
      this.stopAt(overlap);
    }
  }

  private stopAt(obstacle: Obstacle): void {
    this.setPending();
    this.state.update({ obstacle, isNew: false });
    if (obstacle.kind === 'deleted') void this.host.releaseLock();
  }

  /** Replaces the text with one that has the changes of `theirs` in it. */
  private takeMerged(text: string, theirs: Fetched): void {
    this.buffer.load(text, textOf(theirs.content));
    if (!this.buffer.isDirty()) {
      this.host.adoptRestored();
      this.show(theirs);
      return;
    }
    if (typeof theirs.content === 'object')
      this.state.update({ encoding: theirs.content.encoding ?? this.state.value.encoding });
    if (this.pending) this.setPending({ snapshot: this.buffer.snapshot(), keepLock: this.pending.keepLock });
    this.rebase(theirs);
  }

  private rebase(version?: Fetched): void {
    this.baseId = version?.id;
    this.sent.clear();
    const dirty = this.buffer.isDirty();
    this.state.update({ dirty, isNew: !version, saved: false, obstacle: undefined, saveError: undefined });
    this.draft.changed();
    void this.draft.flush();
  }

  private wasSaved(snapshot: Snapshot, version: Fetched): void {
    const keepLock = this.pending?.keepLock;
    snapshot.markSaved();
    this.message = undefined;
    this.rebase(version);
    if (this.pending?.snapshot.text === snapshot.text) this.setPending();
    this.state.update({ saved: true, merged: false });
    if (this.state.value.dirty) this.host.wantLock();
    else if (!keepLock) void this.host.releaseLock();
  }
}
