/** For tests: one file on a server that keeps the API's rules, and sessions that edit it. */

import type { Draft, MergePart } from '../api/drafts';
import { ApiError } from '../api/error';
import type { Lock } from '../api/locks';
import type { RepoEvent } from '../events/types';
import type { Remote } from './remote';
import { EditSession } from './session';
import type { Buffer } from './state';

const decoder = new TextDecoder();
const linesOf = (text: string) => text.split(/(?<=\n)/);

/** The tests' texts keep their number of lines, so each line can be merged by itself. */
function mergeLines(base: string, mine: string, theirs: string): MergePart[] {
  const [b, m, t] = [linesOf(base), linesOf(mine), linesOf(theirs)];
  return m.map((mine, index) => {
    const [base = '', theirs = ''] = [b[index], t[index]];
    if (mine === base) return { text: theirs };
    return theirs === base || theirs === mine ? { text: mine } : { base, mine, theirs };
  });
}

/** The caller stops waiting, but the request may still arrive. */
const unlessCancelled = <T>(cancel: AbortSignal | undefined, answer: Promise<T>) =>
  new Promise<T>((resolve, reject) => {
    cancel?.addEventListener('abort', () => reject(new ApiError(0)));
    answer.then(resolve, reject);
  });

export class Server {
  path: string | undefined = 'a.txt';
  versions = ['a\nb\nc\n'];
  messages: (string | undefined)[] = [];
  holds = new Map<string, Lock>();
  drafts = new Map<string, Draft & { user: string; text: string }>();
  requests = new Map<string, string>();
  calls: string[] = [];
  /** Runs before each request is handled, and again before its answer arrives. */
  network: (call: string, phase: 'request' | 'answer') => Promise<unknown> = () => Promise.resolve();
  /** Delivers an event. */
  push: (deliver: () => void) => void = (deliver) => void Promise.resolve().then(deliver);

  private readonly sessions = new Set<EditSession>();
  private opened = 0;

  get text(): string {
    return this.versions.at(-1) ?? '';
  }

  get owners(): string[] {
    return [...this.holds.values()].map(({ owner, path }) => `${owner} ${path}`);
  }

  get draftTexts(): string[] {
    return [...this.drafts.values()].map(({ text }) => text);
  }

  put(text: string): void {
    this.versions.push(text);
    this.emit({ topic: 'cairn.content.file.v1.update', path: this.path });
  }

  move(path: string): void {
    const from = this.path;
    this.path = path;
    for (const draft of this.drafts.values()) if (draft.path === from) draft.path = path;
    this.emit({ topic: 'cairn.content.file.v1.move', from, path, commit: `${from ?? ''}>${path}` });
    this.setHolds();
  }

  remove(): void {
    this.emit({ topic: 'cairn.content.file.v1.delete', path: this.path });
    this.path = undefined;
  }

  /** Replaces all holds with one, or with none. */
  setHolds(owner?: string, hold = 'outside'): void {
    this.holds.clear();
    if (owner) this.holds.set(hold, { owner, hold, path: this.path ?? '', ref: 'main', since: '' });
    this.tellLocks();
  }

  expire(holds: string[]): void {
    for (const hold of holds) this.holds.delete(hold);
    this.tellLocks();
  }

  handOver(to: string): void {
    this.setHolds(to, this.requests.get(to));
    this.requests.delete(to);
  }

  async open(user: string, path = this.path ?? 'a.txt') {
    const buffer = new PlainBuffer();
    let dead = false;
    const remote = this.remote(
      user,
      () => dead,
      () => session,
    );
    const session: EditSession = new EditSession(`s${++this.opened}`, remote, buffer, user, path);
    this.sessions.add(session);
    session.locksAre([...this.holds.values()]);
    await session.refresh();
    return {
      session,
      buffer,
      state: () => session.state.value,
      /** Adds to the end of a line. */
      type: (text: string, line = 0) => {
        const lines = buffer.text.split('\n');
        buffer.text = lines.with(line, `${lines[line] ?? ''}${text}`).join('\n');
        session.edited();
      },
      crash: () => {
        dead = true;
        session.close();
        this.sessions.delete(session);
      },
    };
  }

  private emit(event: RepoEvent): void {
    for (const session of this.sessions) this.push(() => session.receive({ kind: 'event', event }));
  }

  private tellLocks(): void {
    const locks = [...this.holds.values()];
    for (const session of this.sessions) this.push(() => session.locksAre(locks));
  }

  private remote(user: string, isDead: () => boolean, session: () => EditSession): Remote {
    const answer = async <T>(call: string, handle: () => T) => {
      if (isDead()) throw new ApiError(0);
      await this.network(call, 'request');
      this.calls.push(call);
      const result = handle();
      await this.network(call, 'answer');
      return result;
    };
    const inWay = (path: string) =>
      [...this.holds.values()].find((lock) => lock.owner !== user && lock.path === path);
    const refuseIfLocked = (path: string) => {
      if (inWay(path)) throw new ApiError(423);
    };
    const current = () => ({ id: String(this.versions.length), commit: String(this.versions.length) });
    const version = (id?: string) => this.versions[Number(id) - 1] ?? '';
    const grant = (path: string, hold: string) => {
      if (this.holds.has(hold)) return;
      this.holds.set(hold, { owner: user, hold, path, ref: 'main', since: '' });
      this.tellLocks();
    };

    return {
      stat: (path) =>
        answer('stat', () =>
          path === this.path ? { type: 'file' as const, size: this.text.length, ...current() } : undefined,
        ),
      read: (_, { id }, firstBytes) =>
        answer(firstBytes ? 'head' : 'read', () =>
          new TextEncoder().encode(version(id)).subarray(0, firstBytes),
        ),
      movedTo: () => answer('movedTo', () => this.path),
      write: (path, bytes, ifMatch, message) =>
        answer('write', () => {
          refuseIfLocked(path);
          if (ifMatch !== (path === this.path ? current().id : undefined)) throw new ApiError(412);
          this.path = path;
          this.messages.push(message);
          this.put(decoder.decode(bytes));
          return current();
        }),
      merge: (path, base, bytes) =>
        answer('merge', () => {
          if (path !== this.path) return undefined;
          const parts = mergeLines(version(base), decoder.decode(bytes), this.text);
          return { id: current().id, clean: parts.every((part) => 'text' in part), parts };
        }),

      lock: (path, hold, mode) =>
        answer(mode ?? 'lock', () => {
          if (mode === 'force') this.holds.clear();
          refuseIfLocked(path);
          if (mode === 'renew' && this.holds.get(hold)?.path !== path) throw new ApiError(404);
          grant(path, hold);
        }),
      unlock: (path, hold) =>
        answer('unlock', () => {
          if (this.holds.get(hold)?.path === path && this.holds.delete(hold)) this.tellLocks();
        }),
      request: (path, hold) =>
        answer('request', () => {
          if (inWay(path)) this.requests.set(user, hold);
          else grant(path, hold);
          return inWay(path) ?? { hold };
        }),
      withdraw: () => answer('withdraw', () => this.requests.delete(user)),
      reloadLocks: () =>
        answer('locks', () => undefined).then(
          () => session().locksAre([...this.holds.values()]),
          () => undefined,
        ),

      drafts: (path) =>
        answer('drafts', () =>
          [...this.drafts.values()]
            .filter((draft) => draft.user === user && draft.path === path)
            .map((draft) => ({ ...draft }))
            .reverse(),
        ),
      readDraft: ({ id }) =>
        answer('readDraft', () => {
          const draft = this.drafts.get(id);
          return draft && new TextEncoder().encode(draft.text);
        }),
      keepUnsent: () => undefined,
      writeDraft: (draft, bytes, cancel) =>
        unlessCancelled(
          cancel,
          answer('writeDraft', () => {
            if ((this.drafts.get(draft.id)?.revision ?? -1) >= draft.revision) return;
            this.drafts.delete(draft.id);
            this.drafts.set(draft.id, {
              ...draft,
              user,
              text: decoder.decode(bytes),
              ref: 'main',
              size: bytes.length,
              time: '',
            });
          }),
        ),
      deleteDraft: ({ id, revision }) =>
        answer(
          'deleteDraft',
          () => (this.drafts.get(id)?.revision ?? 0) <= revision && this.drafts.delete(id),
        ),
    };
  }
}

class PlainBuffer implements Buffer {
  text = '';
  private saved = '';

  load(text: string, saved = text): void {
    [this.text, this.saved] = [text, saved];
  }

  snapshot() {
    const { text } = this;
    return { text, isCurrent: () => text === this.text, markSaved: () => void (this.saved = text) };
  }

  isDirty(): boolean {
    return this.text !== this.saved;
  }
}

export type TestEditor = Awaited<ReturnType<Server['open']>>;
