import { ChangeSet, Text } from '@codemirror/state';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesBetween } from '../textChanges';
import { resolve } from './merge';

test('each conflict takes its own choice', () => {
  const conflict = { base: 'b\n', mine: 'm\n', theirs: 't\n' };
  expect(resolve([conflict, { text: '-\n' }, conflict, conflict], ['theirs', 'both', 'mine'])).toBe(
    't\n-\nm\nt\nm\n',
  );
});

test.each([
  ['m', 't', 'm\nt'],
  ['m', 't\r\n', 'm\r\nt\r\n'],
  ['', 't', 't'],
  ['m', '', 'm'],
])('keeping both %j and %j gives %j', (mine, theirs, both) => {
  expect(resolve([{ base: '', mine, theirs }], ['both'])).toBe(both);
});

test('the changes between two texts turn one into the other', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀', '😁'), maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const changes = ChangeSet.of(changesBetween(before, after), before.length);
      expect(changes.apply(Text.of(before.split('\n'))).toString()).toBe(after);
    }),
    { numRuns: 500 },
  );
});

test('changes far apart spare the line ends between and after them', () => {
  expect(changesBetween('a1\nb\nc1\nd\ne1\n', 'a2\nb\nc2\nd\ne2\n')).toEqual(
    [1, 6, 11].map((from) => ({ from, to: from + 1, insert: '2' })),
  );
});
