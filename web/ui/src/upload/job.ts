import { type ApiError, toApiError } from '../api/error';
import type { Place } from '../api/files';
import type { Watch } from '../api/transfer';
import { type Item, type SaveOptions, sendBatch } from '../api/uploads';
import { plural } from '../format';
import { childOf } from '../paths';
import { noteOwnChange } from '../state/ownChanges';
import { Store } from '../state/store';
import { findExisting } from './existing';
import { isClutter } from './items';
import { bytesOf, planCommits } from './plan';
import { retrying } from './retry';
import { findUnfinished } from './unfinished';
import { discardUpload, uploadFile } from './uploadFile';

export type JobState =
  | { phase: 'sending'; sent: number; waiting?: boolean }
  /** Waits to be told what to do about files that are there. For a ZIP, their names are unknown. */
  | { phase: 'asking'; existing: string[] }
  | { phase: 'failed'; error: ApiError }
  | { phase: 'done' | 'cancelled' };

/** The uploads that the user has not dismissed, oldest first. */
export const jobs = new Store<Job[]>([]);

let made = 0;

/** One drop or pick of files, on its way into a folder. */
export class Job {
  readonly id = ++made;
  readonly state = new Store<JobState>({ phase: 'sending', sent: 0 });
  readonly leftOut: string[];
  /** What it is to save, without what was left out or skipped. */
  items: Item[];
  savedFiles = 0;

  private savedBytes = 0;
  private pending?: Item[][];
  /** Files to replace. In a ZIP, its own path stands for all that it holds. */
  private replace = new Set<string>();
  private readonly aborter = new AbortController();

  /** `saved` is how an interrupted upload was to be saved; with it, nothing is asked again. */
  constructor(
    readonly folder: Place,
    items: Item[],
    private readonly how: { unpack?: boolean; saved?: SaveOptions } = {},
  ) {
    this.items = items.filter(({ path }) => !isClutter(path));
    this.leftOut = items.map(({ path }) => path).filter(isClutter);
    jobs.set([...jobs.value, this]);
    void this.run();
  }

  /** Starts, or carries on after a failure from the commit that failed. */
  async run(): Promise<void> {
    const { signal } = this.aborter;
    this.state.set({ phase: 'sending', sent: this.savedBytes });
    try {
      if (!this.pending) {
        this.pending = planCommits(this.items);
        if (!this.how.unpack && !this.how.saved && (await this.askAbout(this.items))) return;
      }
      for (let group = this.pending[0]; group; group = this.pending[0]) {
        const size = bytesOf(group);
        const onProgress = (sent: number, total: number) =>
          this.state.set({ phase: 'sending', sent: this.savedBytes + (size * sent) / (total || 1) });
        this.savedFiles += await this.send(group, { signal, onProgress, onWait: this.onWait });
        this.savedBytes += size;
        this.pending.shift();
        noteOwnChange();
      }
      this.state.set({ phase: 'done' });
    } catch (thrown) {
      if (signal.aborted) return;
      const error = toApiError(thrown);
      const isTaken = error.status === 428 || error.status === 412;
      if (isTaken && this.how.unpack) this.state.set({ phase: 'asking', existing: [] });
      else if (!isTaken || !(await this.askAbout(this.pending?.flat() ?? []).catch(() => false)))
        this.state.set({ phase: 'failed', error });
    }
  }

  answer(choice: 'replace' | 'skip'): void {
    const state = this.state.value;
    if (state.phase !== 'asking') return;
    const existing = new Set(this.how.unpack ? this.items.map(({ path }) => path) : state.existing);
    const stays = ({ path }: Item) => !existing.has(path);
    if (choice === 'replace') this.replace = new Set([...this.replace, ...existing]);
    else this.items = this.items.filter(stays);
    // Files to replace go in commits of their own, so that no other file is replaced unasked.
    const rest = this.pending?.flat() ?? [];
    const replaced = rest.filter(({ path }) => this.replace.has(path));
    const fresh = rest.filter((item) => stays(item) && !this.replace.has(item.path));
    this.pending = [...planCommits(fresh), ...planCommits(replaced)];
    void this.run();
  }

  cancel(): void {
    this.aborter.abort();
    for (const { path, file } of this.pending?.[0] ?? []) {
      const upload = file && findUnfinished(this.placeOf(path), file);
      if (upload) discardUpload(this.folder, upload.id);
    }
    this.state.set({ phase: 'cancelled' });
  }

  dismiss(): void {
    jobs.set(jobs.value.filter((job) => job !== this));
  }

  placeOf(path: string): Place {
    return { ...this.folder, path: childOf(this.folder.path, path) };
  }

  private readonly onWait = () => {
    if (this.state.value.phase === 'sending') this.state.set({ ...this.state.value, waiting: true });
  };

  private async askAbout(items: Item[]): Promise<boolean> {
    const found = await retrying(() => findExisting(this.folder, items), {
      signal: this.aborter.signal,
      onWait: this.onWait,
    });
    this.aborter.signal.throwIfAborted();
    const existing = [...found].filter((path) => !this.replace.has(path));
    if (existing.length > 0) this.state.set({ phase: 'asking', existing });
    return existing.length > 0;
  }

  /** Makes one commit, and returns the number of files in it. */
  private async send(group: Item[], watch: Watch): Promise<number> {
    const { path = '', file } = group[0] ?? {};
    const replace = this.replace.has(path);
    const batch = (content: Item[] | File) =>
      retrying(() => sendBatch(this.folder, content, replace, watch), watch);
    if (file && this.how.unpack) {
      const { files, skipped } = await batch(file);
      if (skipped > 0)
        this.leftOut.push(`${plural(skipped, 'link')} or system file${skipped > 1 ? 's' : ''}`);
      return files;
    }
    if (file && group.length === 1) {
      const place = this.placeOf(path);
      const options = { ...this.how.saved, ...(replace && { ifMatch: '*' }) };
      await uploadFile({ repo: place, ref: place.ref, path: place.path, file, ...options, ...watch });
    } else await batch(group);
    return group.filter((item) => item.file).length;
  }
}
