import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ApiError } from '../api/error';
import { renewMs } from './lockKeeper';
import { isSafe, takesTyping } from './state';
import { Server } from './testServer';

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const fine = () => Promise.resolve();
let server: Server;

/** Fails one kind of call, before or after the server has acted on it. */
function fail(call: string, phase: 'request' | 'answer', status = 0): void {
  server.network = (name, at) =>
    name === call && at === phase ? Promise.reject(new ApiError(status)) : fine();
}
const slow = (call: string, ms: number) => (server.network = (name) => (name === call ? sleep(ms) : fine()));
const withoutEvents = () => (server.push = () => undefined);

beforeEach(() => {
  vi.useFakeTimers();
  server = new Server();
});
afterEach(() => vi.useRealTimers());

describe('the lock', () => {
  test('a keystroke takes it, time renews it, and a save frees it', async () => {
    const ana = await server.open('ana');
    expect(server.owners).toEqual([]);
    ana.type('!');
    await pass(renewMs * 3);
    expect([server.owners, server.calls.filter((call) => call === 'renew').length]).toEqual([
      ['ana a.txt'],
      3,
    ]);
    expect(await ana.session.save({ message: 'Why' })).toBe(true);
    await pass();
    expect([server.text, server.messages, server.owners, server.draftTexts]).toEqual([
      'a!\nb\nc\n',
      ['Why'],
      [],
      [],
    ]);
  });

  test('leaving frees one that is still on its way, and keeps the text', async () => {
    const ana = await server.open('ana');
    slow('lock', 10);
    ana.type('!');
    await pass(15);
    expect(server.owners).toEqual(['ana a.txt']);
    void ana.session.leave();
    await pass(100);
    expect([server.owners, server.draftTexts]).toEqual([[], ['a!\nb\nc\n']]);
  });

  test('a slow save does not let it run out', async () => {
    const ana = await server.open('ana');
    ana.type('!');
    slow('write', renewMs * 4);
    void ana.session.save();
    await pass(renewMs * 3);
    expect(server.calls.filter((call) => call === 'renew')).toHaveLength(3);
  });

  test('one that an admin ended is not taken again before the next keystroke', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    await pass();
    server.setHolds();
    await pass(renewMs * 2);
    expect([server.owners, ana.state().holding]).toEqual([[], false]);
    ana.type('2');
    await pass();
    expect(server.owners).toEqual(['ana a.txt']);
  });

  test('a hand-over gives it to the asker, and the giver keeps a draft and may type on', async () => {
    const [ana, ben] = [await server.open('ana'), await server.open('ben')];
    ana.type('1');
    await pass();
    expect(takesTyping(ben.state())).toBe(false);
    await ben.session.lock.ask();
    server.handOver('ben');
    await pass();
    expect([ben.state().holding, takesTyping(ben.state()), takesTyping(ana.state())]).toEqual([
      true,
      true,
      true,
    ]);
    ana.type('2');
    await pass(renewMs * 2);
    expect([server.owners, server.draftTexts]).toEqual([['ben a.txt'], ['a12\nb\nc\n']]);
    expect(await ana.session.save()).toBe(false);
    await ben.session.leave();
    await pass();
    expect([server.owners, ana.state().saveError]).toEqual([[], undefined]);
  });

  test('one that arrives after it was given up is freed', async () => {
    const ana = await server.open('ana');
    server.setHolds('ana', ana.session.id);
    await pass();
    expect(server.owners).toEqual([]);
  });

  test('an asker who leaves stops asking', async () => {
    server.setHolds('ana');
    const ben = await server.open('ben');
    await ben.session.lock.ask();
    await ben.session.leave();
    expect(server.requests.size).toBe(0);
  });

  test('its end is noticed without an event, and only with the holder’s save on screen', async () => {
    server.setHolds('ben');
    const ana = await server.open('ana');
    withoutEvents();
    server.put('new');
    server.setHolds();
    const seen: string[] = [];
    ana.session.state.subscribe(() => takesTyping(ana.state()) && seen.push(ana.buffer.text));
    await pass(renewMs);
    expect(new Set(seen)).toEqual(new Set(['new']));
  });
});

describe('a save', () => {
  test('leaves what is typed during it unsaved, locked and in a draft of the new version', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    slow('write', 10);
    void ana.session.save();
    await pass(5);
    ana.type('2');
    await pass(100);
    expect([server.text, server.owners]).toEqual(['a1\nb\nc\n', ['ana a.txt']]);
    expect([...server.drafts.values()]).toMatchObject([{ base: '2', text: 'a12\nb\nc\n' }]);
  });

  test('whose answer was lost is no conflict, even if the typing went on', async () => {
    const ana = await server.open('ana');
    withoutEvents();
    ana.type('1');
    fail('write', 'answer');
    await ana.session.save();
    ana.type('2');
    server.network = fine;
    await pass(1000);
    expect(ana.state()).toMatchObject({ dirty: true, saving: false, merged: false });
    expect(ana.state().obstacle).toBeUndefined();
    await ana.session.save();
    expect(server.versions.slice(1)).toEqual(['a1\nb\nc\n', 'a12\nb\nc\n']);
  });

  test('waits out an outage, and saves the text of the moment that it was asked for', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    server.network = () => Promise.reject(new ApiError(503));
    await ana.session.save();
    ana.type('2');
    await pass(120_000);
    expect(ana.state()).toMatchObject({
      saving: true,
      syncError: { status: 503 },
      draftError: { status: 503 },
    });
    expect(isSafe(ana.state())).toBe(false);
    server.network = fine;
    await pass(5000);
    expect([server.text, server.draftTexts, isSafe(ana.state())]).toEqual([
      'a1\nb\nc\n',
      ['a12\nb\nc\n'],
      true,
    ]);
  });

  test('waits for the user to sign in again, and asks nothing of the server meanwhile', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    let tries = 0;
    server.network = () => (tries++, Promise.reject(new ApiError(401)));
    void ana.session.save();
    await pass(1000);
    const before = tries;
    await pass(60_000);
    expect(tries).toBe(before);
    server.network = fine;
    await ana.session.wake();
    expect(server.text).toBe('a1\nb\nc\n');
  });

  test('that is refused is not repeated, and keeps its message for the next', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    fail('write', 'request', 507);
    expect(await ana.session.save({ message: 'Why' })).toBe(false);
    server.network = fine;
    await pass(60_000);
    expect([server.versions.length, ana.state().saveError?.status]).toEqual([1, 507]);
    await ana.session.save();
    expect(server.messages).toEqual(['Why']);
  });

  test('refuses half a surrogate pair', async () => {
    const ana = await server.open('ana');
    ana.type('\ud83d');
    await ana.session.save();
    expect([server.versions.length, ana.state().saveError?.message]).toEqual([
      1,
      expect.stringContaining('broken'),
    ]);
  });

  test('follows a move whose event was missed', async () => {
    const ana = await server.open('ana');
    ana.type('!');
    await pass();
    withoutEvents();
    server.move('b.txt');
    await ana.session.save();
    await pass();
    expect([server.path, server.text, ana.state().path, server.owners]).toEqual([
      'b.txt',
      'a!\nb\nc\n',
      'b.txt',
      [],
    ]);
  });

  test('brings a deleted file back only when asked to', async () => {
    const ana = await server.open('ana');
    ana.type('!');
    server.remove();
    await ana.session.save();
    await pass(2000);
    expect([server.path, ana.state().obstacle?.kind, server.owners]).toEqual([undefined, 'deleted', []]);
    ana.crash();
    const again = await server.open('ana');
    expect([again.buffer.text, again.state().obstacle?.kind]).toEqual(['a!\nb\nc\n', 'deleted']);
    await again.session.overwrite();
    await pass();
    expect([server.path, server.text, server.draftTexts]).toEqual(['a.txt', 'a!\nb\nc\n', []]);
  });

  test('replaces a binary version that the user was told of, and no later one', async () => {
    const ana = await server.open('ana');
    ana.type('!');
    withoutEvents();
    server.put('\0one');
    await ana.session.save();
    server.put('\0two');
    await ana.session.overwrite();
    expect([server.text, ana.state().obstacle?.kind]).toEqual(['\0two', 'replaced']);
    await ana.session.overwrite();
    expect(server.text).toBe('a!\nb\nc\n');
  });

  test('creates a new file, even an empty one', async () => {
    server.path = undefined;
    const ana = await server.open('ana');
    expect(ana.state()).toMatchObject({ isNew: true, content: 'text' });
    await ana.session.save();
    expect([server.path, server.text, ana.state().isNew]).toEqual(['a.txt', '', false]);
  });
});

describe('a draft', () => {
  test('is never 2 s behind, however long the typing goes on', async () => {
    const ana = await server.open('ana');
    slow('writeDraft', 100);
    for (let typed = 1; typed <= 200; typed++) {
      ana.type('x');
      await pass(50);
      const kept = (server.draftTexts[0] ?? '').replace(/[^x]/g, '').length;
      expect((typed - kept) * 50).toBeLessThan(2000);
    }
  });

  test('is not 2 s behind while a node hangs, nor left behind by a request that arrives late', async () => {
    const ana = await server.open('ana');
    let tries = 0;
    server.network = (call, phase) =>
      call === 'writeDraft' && phase === 'request' && ++tries <= 2 ? sleep(6_000) : fine();
    ana.type('!');
    await pass(1_900);
    expect([server.draftTexts, ana.state().kept]).toEqual([['a!\nb\nc\n'], true]);
    await ana.session.save();
    await pass(20_000);
    expect(server.draftTexts).toEqual([]);
  });

  test('gets through to a cluster that is only slow', async () => {
    const ana = await server.open('ana');
    slow('writeDraft', 3_000);
    ana.type('!');
    await pass(7_000);
    expect(ana.state().kept).toBe(true);
  });

  test('comes back after a crash, merged with what was saved since, and its lock goes with it', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    await pass(2000);
    ana.crash();
    server.put('a\nb\nc2\n');
    const again = await server.open('ana');
    expect(again.buffer.text).toBe('a1\nb\nc2\n');
    await again.session.save();
    await pass();
    expect([server.text, server.draftTexts, server.owners]).toEqual(['a1\nb\nc2\n', [], []]);
  });

  test('is deleted only once its successor is stored', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    await pass(2000);
    ana.crash();
    const again = await server.open('ana');
    fail('writeDraft', 'request');
    again.type('2');
    await pass(10_000);
    expect(server.draftTexts).toEqual(['a1\nb\nc\n']);
    server.network = fine;
    await pass(5000);
    expect(server.draftTexts).toEqual(['a12\nb\nc\n']);
  });

  test('is followed by a second window until somebody types there', async () => {
    const first = await server.open('ana');
    first.type('1');
    await pass(2000);
    const second = await server.open('ana');
    first.type('2');
    await pass(5000);
    expect([second.buffer.text, server.draftTexts.length]).toEqual(['a12\nb\nc\n', 1]);
    first.type('3');
    await first.session.save();
    await pass(5000);
    expect(second.buffer.text).toBe('a123\nb\nc\n');
    expect(second.state()).toMatchObject({ dirty: false, obstacle: undefined, restored: undefined });
  });

  test('of each of two windows is kept, and the older one is offered', async () => {
    const windows = [await server.open('ana'), await server.open('ana')];
    for (const [index, window] of windows.entries()) {
      window.type('!', index * 2);
      await pass(2000);
      window.crash();
    }
    const ana = await server.open('ana');
    await ana.session.save();
    const [older] = ana.state().otherDrafts;
    if (older) await ana.session.openDraft(older);
    await ana.session.save();
    await pass();
    expect([server.text, server.draftTexts]).toEqual(['a!\nb\nc!\n', []]);
  });

  test('goes when it is discarded', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    await pass(2000);
    await ana.session.discard();
    await pass();
    expect([ana.buffer.text, server.draftTexts, server.owners]).toEqual([server.text, [], []]);
  });
});

describe('a merge', () => {
  test('loses nothing that is typed while it is on its way', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    slow('merge', 10);
    server.put('a\nb\nc2\n');
    await pass(15);
    ana.type('3');
    await pass(1000);
    expect([ana.buffer.text, ana.state().merged]).toEqual(['a13\nb\nc2\n', true]);
  });

  test('puts an overlap up for review only when asked, and spares what is saved during the review', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    server.put('a2\nb\nc\n');
    await pass();
    expect([ana.state().obstacle?.kind, ana.state().review]).toEqual(['overlap', undefined]);
    expect(await ana.session.save()).toBe(false);
    const { review } = ana.state();
    expect(review?.parts[0]).toEqual({ base: 'a\n', mine: 'a1\n', theirs: 'a2\n' });
    server.put('a2\nb\nc3\n');
    await pass();
    expect(ana.state().review).toBe(review);
    await ana.session.decide(['mine'], { save: true });
    expect(server.text).toBe('a1\nb\nc3\n');
  });

  test('that ends as the saved text leaves no draft or lock', async () => {
    const ana = await server.open('ana');
    ana.type('1');
    await pass(2000);
    server.put('a2\nb\nc\n');
    await ana.session.startReview();
    await ana.session.decide(['theirs'], { save: true });
    await pass();
    expect([ana.buffer.text, server.versions.length, server.draftTexts, server.owners]).toEqual([
      server.text,
      2,
      [],
      [],
    ]);
  });
});

test('a large binary file is judged by its first bytes', async () => {
  server.put('\0'.repeat(1 << 20));
  const ana = await server.open('ana');
  expect([ana.state().content, server.calls.filter((call) => call === 'read')]).toEqual(['binary', []]);
});

test('a look under a repository’s old name costs neither the lock nor a save', async () => {
  const ana = await server.open('ana');
  ana.type('!');
  await pass();
  server.network = (call, phase) => (call === 'movedTo' && phase === 'answer' ? sleep(100) : fine());
  server.path = undefined;
  void ana.session.refresh();
  await pass(50);
  server.path = 'a.txt';
  void ana.session.wake();
  await pass(100);
  expect([ana.state().obstacle, server.owners]).toEqual([undefined, ['ana a.txt']]);
  void ana.session.save();
  await pass(1000);
  expect(server.text).toBe('a!\nb\nc\n');
});
