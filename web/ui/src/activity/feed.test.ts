import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { PastEvent } from '../api/activity';
import { Feed } from './feed';
import { storiesOf } from './stories';

const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ files: fc.constantFrom(1, 2, 99, 100, 101, 1500) }) },
  { weight: 2, arbitrary: fc.record({ locks: fc.constantFrom(1, 150) }) },
  { weight: 4, arbitrary: fc.record({ read: fc.integer({ min: 1, max: 6 }), withLocks: fc.boolean() }) },
  { weight: 1, arbitrary: fc.constant({ restart: true }) },
);

test('a feed that fetches only what it lacks shows what reading everything would', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 14, size: 'max' }), async (steps) => {
      let log: PastEvent[] = [];
      const feed = new Feed((limit, before = log.length + 1) => {
        const end = Number(before) - 1;
        const events = log.slice(Math.max(0, end - limit), end).reverse();
        return Promise.resolve({ events, next: end > limit ? events.at(-1)?.sequence : undefined });
      });
      for (const [at, action] of steps.entries()) {
        const add = (count: number, topic: string) => {
          for (let i = 0; i < count; i++)
            log.push({ sequence: log.length + 1, topic, commit: String(at), time: String(at), actor: 'ana' });
        };
        if ('files' in action) add(action.files, 'cairn.content.file.v1.create');
        else if ('locks' in action) add(action.locks, 'cairn.content.lock.v1.acquire');
        else if ('restart' in action) log = [];
        else {
          const all = storiesOf(log.toReversed(), action.withLocks);
          const { stories, hasMore } = await feed.update(action.read, action.withLocks);
          const numbers = (some: PastEvent[][]) => some.map((story) => story.map((e) => e.sequence).join());
          expect(numbers(stories)).toEqual(numbers(all.slice(0, action.read)));
          expect(hasMore).toBe(all.length > action.read);
        }
      }
    }),
  );
});
