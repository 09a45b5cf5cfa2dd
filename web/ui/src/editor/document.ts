import type { Place } from '../api/files';
import type { Lock } from '../api/locks';
import { fullName } from '../api/repos';
import { subscribeToSignals } from '../events/subscribe';
import { isOn } from '../events/types';
import { newId } from '../ids';
import { holdsOn, watchLocks } from '../locks/useLocks';
import { baseName } from '../paths';
import { currentUser } from '../state/user';
import { readAhead } from './content';
import { documents, type OpenDocument } from './documents';
import { remoteFor, type Version } from './remote';
import { EditSession } from './session';
import { isSafe, takesTyping } from './state';
import { TextBuffer } from './textBuffer';

/** What the page around the editor shows of a session. */
const shownOutside = [
  'path',
  'dirty',
  'holding',
  'lockedBy',
  'content',
  'encoding',
  'isNew',
  'obstacle',
  'restored',
] as const;

/** A session with its buffer, tied to the repository's events and to the life of the page. */
export class TextDocument implements OpenDocument {
  readonly buffer = new TextBuffer();
  readonly session: EditSession;
  message = '';
  showsText?: boolean;

  private readonly listening = new AbortController();
  private unwatch: () => void;
  private writable = false;
  /** Counted so that a slow leaving cannot close what has been entered again. */
  private visits = 0;
  private left = false;

  constructor(
    private opened: Required<Place>,
    user: string,
    onBranch: boolean,
    seen?: Version,
  ) {
    const remote = remoteFor(() => this.opened);
    if (!onBranch) remote.drafts = () => Promise.resolve([]);
    if (seen) readAhead(remote, opened.path, seen);
    this.session = new EditSession(newId(), remote, this.buffer, user, opened.path, seen?.commit);
    this.buffer.onEdit = () => this.session.edited();
    this.unwatch = this.watch();
    this.followState();
    this.followPage();
    void this.buffer.highlightAs(baseName(opened.path));
    documents.set([...documents.value, this]);
  }

  get place(): Required<Place> {
    return { ...this.opened, path: this.session.state.value.path };
  }

  setWritable(writable: boolean): void {
    this.writable = writable;
    this.buffer.setEditable(writable && takesTyping(this.session.state.value));
  }

  followRename(repo: string): void {
    this.opened = { ...this.opened, repo };
    this.unwatch();
    this.unwatch = this.watch();
    void this.session.wake();
  }

  enter(): void {
    this.visits++;
    this.left = false;
    this.session.enter();
  }

  async leave(): Promise<void> {
    const visit = this.visits;
    await this.session.leave();
    if (visit === this.visits) this.left = true;
    this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.left && isSafe(this.session.state.value)) this.close();
  }

  private close(): void {
    if (this.listening.signal.aborted) return;
    this.listening.abort();
    this.unwatch();
    this.session.close();
    this.buffer.view.destroy();
    documents.set(documents.value.filter((open) => open !== this));
  }

  private watch(): () => void {
    const { ref } = this.opened;
    const tell = (locks: Lock[]) => this.session.locksAre(locks.filter((lock) => holdsOn(lock, ref)));
    const { list, stop } = watchLocks(this.opened, tell);
    tell(list.locks.value);
    const unsubscribe = subscribeToSignals(fullName(this.opened), (signal) => {
      if (isOn(signal, ref)) this.session.receive(signal);
    });
    return () => {
      stop();
      unsubscribe();
    };
  }

  private followState(): void {
    let last = this.session.state.value;
    this.session.state.subscribe(() => {
      const [before, now] = [last, this.session.state.value];
      last = now;
      if (now.path !== before.path) void this.buffer.highlightAs(baseName(now.path));
      if (shownOutside.some((key) => now[key] !== before[key])) documents.set([...documents.value]);
      // The session may be in the middle of a change, and so may CodeMirror.
      queueMicrotask(() => {
        this.setWritable(this.writable);
        this.closeIfDone();
      });
    });
  }

  private followPage(): void {
    const user = currentUser.value?.name;
    const { session } = this;
    const { signal } = this.listening;
    const warn = (event: Event) => {
      if (isSafe(session.state.value)) return;
      void session.sendDraft();
      event.preventDefault();
    };
    addEventListener('beforeunload', warn, { signal });
    addEventListener('pagehide', () => session.abandon(), { signal });
    addEventListener('online', () => void session.wake(), { signal });
    // A phone may end a hidden page without another word.
    document.addEventListener('visibilitychange', () => void session.sendDraft(), { signal });

    const unsubscribe = currentUser.subscribe(() => {
      // The user has signed in again, or somebody else has, in whose name this text must never be sent.
      if (currentUser.value?.name === user) void session.wake();
      else this.close();
    });
    signal.addEventListener('abort', unsubscribe);
  }
}
