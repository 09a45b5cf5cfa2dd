import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../api/error';
import type { Remote } from './remote';
import { EditSession, renewMs } from './session';

/** One file on a server that keeps the API's rules for locks and versions. */
class Server {
  path: string | undefined = 'a.txt';
  versions = ['one'];
  holds = new Map<string, string>();
  renewals = 0;
  /** Runs before each request is handled, and again before its answer arrives. */
  latency: () => Promise<unknown> = () => Promise.resolve();

  get text() {
    return this.versions.at(-1);
  }

  remote(user: string): Remote {
    const answer = async <T>(handle: () => T) => {
      await this.latency();
      const result = handle();
      await this.latency();
      return result;
    };
    const others = (path: string) => [...this.holds].filter(([owner, at]) => owner !== user && at === path);
    const refuseIfLocked = (path: string) => {
      for (const [owner] of others(path)) throw new ApiError(423, { owner });
    };
    const current = () => ({ id: String(this.versions.length), commit: String(this.versions.length) });
    return {
      stat: (path) =>
        answer(() => (path === this.path ? { type: 'file' as const, size: 1, ...current() } : undefined)),
      read: (_, commit) => answer(() => Buffer.from(this.versions[Number(commit) - 1] ?? '')),
      movedTo: () => answer(() => this.path),
      otherHolds: (path) => answer(() => others(path).map(([owner]) => ({ owner, path, ref: '', hold: '', since: '' }))),
      unlock: () => answer(() => this.holds.delete(user)),
      lock: (path) =>
        answer(() => {
          refuseIfLocked(path);
          if (this.holds.has(user)) this.renewals++;
          this.holds.set(user, path);
        }),
      write: (path, bytes, ifMatch) =>
        answer(() => {
          refuseIfLocked(path);
          if (ifMatch !== (path === this.path ? current().id : undefined)) throw new ApiError(412);
          this.path = path;
          this.versions.push(Buffer.from(bytes).toString());
          return current();
        }),
    };
  }
}

async function open(server: Server, user: string) {
  const buffer = {
    text: '',
    saved: '',
    load: (text: string) => void (buffer.text = buffer.saved = text),
    isDirty: () => buffer.text !== buffer.saved,
    snapshot() {
      const { text } = buffer;
      return { text, markSaved: () => void (buffer.saved = text) };
    },
  };
  const session = new EditSession(server.remote(user), buffer, user, 'a.txt');
  await session.refresh();
  const type = (text: string) => {
    buffer.text += text;
    session.edited();
  };
  return { session, buffer, type, state: () => session.state.value };
}

const settle = () => vi.advanceTimersByTimeAsync(0);
let server: Server;

beforeEach(() => {
  vi.useFakeTimers();
  server = new Server();
});
afterEach(() => vi.useRealTimers());

test('a keystroke takes the lock, time renews it, and a save frees it', async () => {
  const ana = await open(server, 'ana');
  expect(server.holds.size).toBe(0);
  ana.type('!');
  await vi.advanceTimersByTimeAsync(renewMs * 3);
  expect([server.holds.get('ana'), server.renewals]).toEqual(['a.txt', 3]);
  await ana.session.save();
  expect([server.text, server.holds.size]).toEqual(['one!', 0]);
});

test('closing frees a lock whose request is still on its way', async () => {
  const ana = await open(server, 'ana');
  server.latency = () => new Promise((resolve) => setTimeout(resolve, 10));
  ana.type('!');
  await vi.advanceTimersByTimeAsync(15);
  expect(server.holds.size).toBe(1);
  void ana.session.close();
  await vi.advanceTimersByTimeAsync(100);
  expect(server.holds.size).toBe(0);
});

test('a page that is going away does not take its lock back', async () => {
  const ana = await open(server, 'ana');
  ana.type('!');
  await settle();
  ana.session.abandonLock();
  await ana.session.refresh();
  expect(server.holds.size).toBe(0);
});

test('what is typed during a save stays unsaved and locked', async () => {
  const ana = await open(server, 'ana');
  ana.type('1');
  await settle();
  server.latency = () => new Promise((resolve) => setTimeout(resolve, 10));
  void ana.session.save();
  await vi.advanceTimersByTimeAsync(5);
  ana.type('2');
  await vi.advanceTimersByTimeAsync(100);
  expect([server.text, ana.buffer.text]).toEqual(['one1', 'one12']);
  expect(ana.state()).toMatchObject({ dirty: true, holding: true });
});

test('the loser of a race keeps their text, and does not take the freed lock', async () => {
  const [ana, ben] = [await open(server, 'ana'), await open(server, 'ben')];
  ana.type(' ana');
  ben.type(' ben');
  await settle();
  expect(ben.state().lockedBy).toBe('ana');

  await ana.session.save();
  await ben.session.refresh();
  expect(ben.state()).toMatchObject({ lockedBy: undefined, conflict: 'changed', holding: false });
  await ben.session.save();
  expect([server.text, ben.buffer.text]).toEqual(['one ana', 'one ben']);

  await ben.session.overwrite();
  expect([server.text, ben.state().conflict]).toEqual(['one ben', undefined]);
});

test('overwriting spares a version that the user has not been told of', async () => {
  const ana = await open(server, 'ana');
  ana.type('!');
  server.versions.push('two');
  await ana.session.save();
  server.versions.push('three');
  await ana.session.overwrite();
  expect([server.text, ana.state().conflict]).toEqual(['three', 'changed']);
  await ana.session.discard();
  expect([ana.buffer.text, server.holds.size]).toEqual(['three', 0]);
});

test('a save follows a move whose event was missed', async () => {
  const ana = await open(server, 'ana');
  ana.type('!');
  server.path = 'b.txt';
  await ana.session.save();
  expect([server.path, server.text, ana.state().path, server.holds.size]).toEqual([
    'b.txt',
    'one!',
    'b.txt',
    0,
  ]);
});

test('a deleted file comes back only when asked for', async () => {
  const ana = await open(server, 'ana');
  ana.type('!');
  server.path = undefined;
  await ana.session.save();
  expect([server.path, ana.state().conflict, server.holds.size]).toEqual([undefined, 'deleted', 0]);
  await ana.session.overwrite();
  expect([server.path, server.text]).toEqual(['a.txt', 'one!']);
});

test('a save whose answer was lost is no conflict', async () => {
  const ana = await open(server, 'ana');
  ana.type('!');
  server.latency = () => (server.text === 'one!' ? Promise.reject(new ApiError(0)) : Promise.resolve());
  await ana.session.save();
  expect(ana.state()).toMatchObject({ dirty: true, saveError: { status: 0 } });
  server.latency = () => Promise.resolve();
  await ana.session.save();
  expect(ana.state()).toMatchObject({ dirty: false, conflict: undefined, saveError: undefined });
  expect(server.versions).toEqual(['one', 'one!']);
});

test('a lock that runs out without an event is noticed', async () => {
  server.holds.set('ben', 'a.txt');
  const ana = await open(server, 'ana');
  expect(ana.state().lockedBy).toBe('ben');
  server.holds.clear();
  await vi.advanceTimersByTimeAsync(renewMs);
  expect(ana.state().lockedBy).toBeUndefined();
});

test('under any timing, each keystroke is saved or still in its buffer, and no lock is left', async () => {
  const step = fc.tuple(fc.boolean(), fc.constantFrom('type', 'type', 'save', 'refresh'), fc.nat(30));
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 25, size: 'max' }),
      fc.infiniteStream(fc.nat(10)),
      async (steps, delays) => {
        const server = new Server();
        const [ana, ben] = [await open(server, 'ana'), await open(server, 'ben')];
        server.latency = () => new Promise((resolve) => setTimeout(resolve, delays.next().value as number));
        const typed: [string, typeof ana][] = [];

        for (const [index, [isAna, action, pause]] of steps.entries()) {
          const editor = isAna ? ana : ben;
          if (action !== 'type') void editor.session[action]();
          else if (!editor.state().lockedBy) {
            editor.type(`<${index}>`);
            typed.push([`<${index}>`, editor]);
          }
          vi.advanceTimersByTime(pause);
          await settle();
        }
        void ana.session.close();
        void ben.session.close();
        await vi.runAllTimersAsync();

        for (const [mark, editor] of typed) {
          expect(editor.buffer.text).toContain(mark);
          if (!editor.buffer.isDirty()) expect(server.text).toContain(mark);
        }
        expect(server.holds.size).toBe(0);
      },
    ),
    { numRuns: 150 },
  );
});
