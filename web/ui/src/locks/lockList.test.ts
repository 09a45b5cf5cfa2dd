import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Lock } from '../api/locks';
import type { Signal } from '../events/types';
import { LockList } from './lockList';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const lockOn = (path: string): Lock => ({
  path,
  ref: 'main',
  owner: 'ana',
  hold: 'h',
  door: 'web',
  since: '',
});
const signalOf = (kind: string, lock: Lock): Signal => ({
  kind: 'event',
  event: { ...lock, topic: `cairn.content.lock.v1.${kind}`, actor: lock.owner },
});
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

test('an editor’s lock comes and goes without a request', () => {
  const fetch = vi.fn(() => Promise.resolve([]));
  const list = new LockList(fetch);
  list.receive(signalOf('acquire', lockOn('a')));
  expect(list.locks.value).toMatchObject([lockOn('a')]);
  list.receive(signalOf('expire', lockOn('a')));
  expect([list.locks.value, fetch.mock.calls]).toEqual([[], []]);
});

test('however lists and events overtake each other or fail, the locks end as the server has them', async () => {
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c', 'reload'), fc.nat(20));
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 20 }),
      fc.infiniteStream(fc.nat(30)),
      async (steps, delays) => {
        const delay = () => delays.next().value as number;
        const held = new Set(['a']);
        let failures = 2;
        const list = new LockList(async () => {
          await sleep(delay());
          const locks = [...held].map(lockOn);
          await sleep(delay());
          if (delay() < 10 && failures-- > 0) throw new Error('no answer');
          return locks;
        });
        void list.reload();
        let events: Promise<unknown> = Promise.resolve();
        for (const [path, pause] of steps) {
          if (path === 'reload') void list.reload();
          else {
            const signal = signalOf(
              held.delete(path) ? 'release' : (held.add(path), 'acquire'),
              lockOn(path),
            );
            events = Promise.all([events, sleep(delay())]).then(() => list.receive(signal));
          }
          await vi.advanceTimersByTimeAsync(pause);
        }
        await vi.runAllTimersAsync();
        expect(list.locks.value.map(({ path }) => path).sort()).toEqual([...held].sort());
      },
    ),
  );
});
