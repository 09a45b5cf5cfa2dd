import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Csv } from '../../viewers/table/csv';
import { compareTables } from './cells';
import type { PatchLine } from './patch';
import { markWords } from './words';

const block = (removed: string[], added: string[]): PatchLine[] => [
  ...removed.map((text) => ({ kind: 'removed' as const, text })),
  ...added.map((text) => ({ kind: 'added' as const, text })),
];

test.each([
  [['rate is 5.90 a year'], ['rate is 5.95 a year'], ['rate is [5.90] a year', 'rate is [5.95] a year']],
  [['ставка низкая тут'], ['ставка высокая тут'], ['ставка [низкая] тут', 'ставка [высокая] тут']],
  [['a b c d'], ['a x y d'], ['a [b c] d', 'a [x y] d']],
  [['利率很低'], ['利率很高'], ['利率很[低]', '利率很[高]']],
  [['same\r'], ['same'], ['same[\r]', 'same']],
])('%j to %j is marked by word', (removed, added, wanted) => {
  const marked = [...markWords(block(removed, added)).values()];
  expect(
    marked.map((line) => line.map(({ text, changed }) => (changed ? `[${text}]` : text)).join('')),
  ).toEqual(wanted);
});

test('marking loses no character of any line', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', ' ', '.', '1', '😀') }), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(lines, lines, (removed, added) => {
      const marked = [...markWords(block(removed, added)).values()];
      expect(marked.map((line) => line.map(({ text }) => text).join(''))).toEqual([...removed, ...added]);
    }),
  );
});

const compare = (before: string, after: string) => compareTables(new Csv(before, ','), new Csv(after, ','));
const changedRows = (before: string, after: string) =>
  compare(before, after).rows.flatMap(({ pair, changed }) => (changed ? [pair] : []));

test('a new row or column does not change the cells after it', () => {
  expect(changedRows('k,v\na,1\nb,2\nc,3', 'k,v\na,1\nnew,0\nb,5\nc,3')).toEqual([
    [undefined, 2],
    [2, 3],
  ]);
  expect(compare('k,v\na,1\nb,2', 'k,note,v\na,,1\nb,x,2').columns).toEqual([
    [0, 0],
    [undefined, 1],
    [1, 2],
  ]);
  expect(changedRows('k,v\na,1\nb,2', 'k,note,v\na,,1\nb,x,2')).toEqual([
    [0, 0],
    [2, 2],
  ]);
});

test('one column that is removed and another that is added leave those between alone', () => {
  expect(compare('k,old,v\na,x,1', 'k,v,new\na,1,y').columns).toEqual([
    [0, 0],
    [1, undefined],
    [2, 1],
    [undefined, 2],
  ]);
  expect(compare('1,2\n3,4', '2,3\n3,4').columns).toEqual([
    [0, 0],
    [1, 1],
  ]);
});

test('every row of both tables is accounted for once, and a row called unchanged is', () => {
  const row = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 3, maxLength: 3 });
  const table = fc.array(row.map(String), { maxLength: 8 });
  fc.assert(
    fc.property(table, table, (before, after) => {
      const { rows, columns } = compare(before.join('\n'), after.join('\n'));
      expect(rows.flatMap(({ pair }) => pair[0] ?? [])).toEqual([...before.keys()]);
      expect(rows.flatMap(({ pair }) => pair[1] ?? [])).toEqual([...after.keys()]);
      for (const { pair, changed } of rows)
        expect(changed).toBe(columns.length > 3 || before[pair[0] ?? -1] !== after[pair[1] ?? -1]);
    }),
  );
});
