import { history, redo, undo } from '@codemirror/commands';
import { EditorState, type StateCommand, Transaction } from '@codemirror/state';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeLineEndings, exactText, keepLineEndings, replaceText } from './lineEndings';

const anyText = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '\r', '\r\n'), maxLength: 40 });
const anyEdit = fc.record({
  at: fc.nat(),
  length: fc.nat(5),
  insert: fc.constantFrom('', 'x', '\n', 'y\nz'),
});

function load(text: string, state = EditorState.create({ extensions: [keepLineEndings, history()] })) {
  return state.update(replaceText(state, text), { annotations: Transaction.addToHistory.of(false) }).state;
}

function exhaust(command: StateCommand, start: EditorState): EditorState {
  let state = start;
  while (command({ state, dispatch: (transaction) => (state = transaction.state) }));
  return state;
}

test('text comes back as it was loaded, whatever was there before', () => {
  fc.assert(
    fc.property(anyText, anyText, (before, text) => {
      expect(exactText(load(text, load(before)))).toBe(text);
    }),
  );
});

test('edits change only their own bytes, and undo and redo are exact', () => {
  fc.assert(
    fc.property(anyText, fc.array(anyEdit, { maxLength: 8 }), (text, edits) => {
      let state = load(text);
      const usual = exactText(
        state.update({ changes: { from: 0, to: state.doc.length, insert: '\n' } }).state,
      );
      const model: string[] = text.match(/\r\n|[^]/g) ?? [];

      for (const { at, length, insert } of edits) {
        const from = at % (model.length + 1);
        const to = Math.min(from + length, model.length);
        state = state.update({ changes: { from, to, insert } }).state;
        model.splice(from, to - from, ...Array.from(insert, (char) => (char === '\n' ? usual : char)));
        expect(exactText(state)).toBe(model.join(''));
      }

      const undone = exhaust(undo, state);
      expect(exactText(undone)).toBe(text);
      expect(exactText(exhaust(redo, undone))).toBe(model.join(''));
    }),
  );
});

test.each([
  ['', 'LF', '\n'],
  ['a\r\nb\r\n', 'CRLF', '\r\n'],
  ['a\rb', 'CR', '\r'],
  ['a\nb\r\nc\r\n', 'Mixed line endings', '\r\n'],
])('%j is described as %s, and a new line in it ends with %j', (text, name, ending) => {
  const state = load(text);
  expect(describeLineEndings(state)).toBe(name);
  expect(exactText(state.update({ changes: { from: 0, insert: 'x\n' } }).state)).toBe(`x${ending}${text}`);
});
