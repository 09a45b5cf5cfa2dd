import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../api/error';
import { isConflict } from './merge';
import { isSafe, takesTyping } from './state';
import { Server, type TestEditor } from './testServer';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const users = ['ana', 'ana', 'ben'];
const actions = [
  ...(['type', 'type', 'type', 'type', 'save', 'save', 'settle', 'settle'] as const),
  ...(['crash', 'leave', 'take', 'expire', 'move', 'delete', 'outside'] as const),
];
const step = fc.record({
  who: fc.nat(users.length - 1),
  action: fc.constantFrom(...actions),
  line: fc.nat(2),
  pause: fc.oneof(fc.nat(30), fc.nat(3000)),
});
/** How long each leg of a request takes. A negative number is a leg that fails. */
const legs = fc.infiniteStream(fc.integer({ min: -5, max: 40 }));

const marksIn = (text: string): string[] => text.match(/<\d+>/g) ?? [];

/** Does what the notices ask for, always keeping both sides. */
function settle({ session, state }: TestEditor): void {
  const { review, obstacle } = state();
  if (review) {
    // The test's server merges by line, so both sides are put on one.
    review.parts = review.parts.map((part) =>
      isConflict(part) ? { text: joined(part.mine, part.theirs) } : part,
    );
    void session.decide([]);
  } else if (obstacle?.kind === 'overlap') void session.startReview();
  else if (obstacle) void session.overwrite();
}

function joined(mine: string, theirs: string): string {
  const other = theirs.split('\n');
  const lines = mine.split('\n').map((line, index) => {
    const missing = marksIn(other[index] ?? '').filter((mark) => !line.includes(mark));
    return line + missing.join('');
  });
  return lines.join('\n');
}

test('whatever fails and whoever interferes, nothing typed is lost, no save is undone, and no lock is left', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), legs, async (steps, legs) => {
      vi.clearAllTimers();
      const server = new Server();
      const editors: TestEditor[] = [];
      for (const user of users) editors.push(await server.open(user));
      const leg = () => legs.next().value as number;
      const faulty = () =>
        new Promise((resolve, reject) => {
          const ms = leg();
          setTimeout(() => (ms < 0 ? reject(new ApiError(0)) : resolve(ms)), Math.abs(ms));
        });
      server.network = faulty;
      let events = Promise.resolve();
      server.push = (deliver) => {
        const delay = new Promise((resolve) => setTimeout(resolve, Math.abs(leg())));
        events = events.then(() => delay).then(deliver);
      };
      const typed: string[] = [];
      const crashed: string[] = [];
      /** A file that is created again starts from its author's text. History has the rest. */
      const recreatedAt = new Set<number>();

      for (const [index, { who, action, line, pause }] of steps.entries()) {
        const editor = editors[who];
        if (!editor) continue;
        const { session, state } = editor;
        const mark = `<${index}>`;
        if (action === 'type' && takesTyping(state()) && !state().isNew) {
          session.enter();
          editor.type(mark, line);
          typed.push(mark);
        } else if (action === 'save' && !state().isNew) void session.save();
        else if (action === 'settle' && state().dirty) settle(editor);
        else if (action === 'leave') void session.leave();
        else if (action === 'take') session.lock.take().catch(() => undefined);
        else if (action === 'expire') server.setHolds();
        else if (action === 'move' && server.path) server.move(`${index}.txt`);
        else if (
          action === 'delete' &&
          server.path &&
          !recreatedAt.size &&
          !steps.some((s) => s.action === 'move')
        ) {
          recreatedAt.add(server.versions.length);
          server.remove();
        } else if (action === 'outside' && server.path) {
          const lines = server.text.split('\n');
          server.put(lines.with(line, `${lines[line] ?? ''}${mark}`).join('\n'));
        } else if (action === 'crash' && isSafe(state()) && server.path) {
          editor.crash();
          crashed.push(session.id);
          const opening = server.open(users[who] ?? '');
          await vi.advanceTimersByTimeAsync(1000);
          editors[who] = await opening;
        }
        await vi.advanceTimersByTimeAsync(pause);
      }

      server.network = () => Promise.resolve();
      await vi.advanceTimersByTimeAsync(1000);
      server.expire(crashed);
      await vi.advanceTimersByTimeAsync(20_000);
      for (const { session } of editors) void session.leave();
      await vi.advanceTimersByTimeAsync(20_000);

      expect(editors.map(({ state }) => isSafe(state()))).toEqual(users.map(() => true));
      expect(server.owners).toEqual([]);
      const kept = marksIn([...server.versions, ...server.draftTexts].join());
      expect(kept).toEqual(expect.arrayContaining(typed));
      for (const [index, text] of server.versions.entries()) {
        if (!recreatedAt.has(index))
          expect(marksIn(text)).toEqual(expect.arrayContaining(marksIn(server.versions[index - 1] ?? '')));
      }
      for (const { state, buffer } of editors) {
        if (!state().dirty && server.path) expect(buffer.text).toBe(server.text);
      }
    }),
    { numRuns: 300 },
  );
}, 60_000);
