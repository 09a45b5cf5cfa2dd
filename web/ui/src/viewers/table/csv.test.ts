import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TextChange } from '../../textChanges';
import { Csv, guessSeparator, separators } from './csv';
import { columnName, findCell } from './table';

function applyChanges(text: string, changes: TextChange[]): string {
  let done = 0;
  let result = '';
  for (const { from, to, insert } of changes) {
    result += text.slice(done, from) + insert;
    done = to;
  }
  return result + text.slice(done);
}

const cellsOf = (csv: Csv) => Array.from({ length: csv.height }, (_, row) => csv.row(row));

const value = fc.string({
  unit: fc.constantFrom('a', 'é', '😀', ' ', '"', '\n', ',', ';', '\t', '|'),
  maxLength: 4,
});
const cell = fc.record({ value, quoted: fc.boolean() });

/** A table, the way that each of its cells is written, and a place in it. */
const file = fc
  .record({
    rows: fc
      .integer({ min: 2, max: 4 })
      .chain((width) =>
        fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 4 }),
      ),
    separator: fc.constantFrom(...Object.keys(separators)),
    end: fc.constantFrom('', '\n'),
    pick: fc.nat(),
  })
  .map(({ rows, separator, end, pick }) => {
    const sources = rows.map((cells) =>
      cells.map(({ value, quoted }) =>
        quoted || /["\n]/.test(value) || value.includes(separator)
          ? `"${value.replaceAll('"', '""')}"`
          : value,
      ),
    );
    const join = (table: string[][]) => table.map((cells) => cells.join(separator)).join('\n') + end;
    const csv = new Csv(join(sources), separator);
    const values = rows.map((cells) => cells.map(({ value }) => value));
    return { csv, sources, values, join, row: pick % csv.height, column: (pick >> 3) % csv.width };
  });

test('cells are read back as they were written', () => {
  fc.assert(
    fc.property(file, ({ csv, values }) => {
      expect(cellsOf(csv)).toEqual(values);
    }),
  );
});

test('an edit changes its own cell and no other character, and a quoted cell stays quoted', () => {
  fc.assert(
    fc.property(file, value, ({ csv, sources, join, row, column }, typed) => {
      const old = csv.source({ row, column });
      const spelled = csv.spell(typed, old);
      const edited = applyChanges(csv.text, csv.write({ row, column }, [[spelled]]));
      expect(edited).toBe(join(sources.with(row, sources[row]?.with(column, spelled) ?? [])));
      expect(new Csv(edited, csv.separator).row(row)[column]).toBe(typed);
      expect(spelled.startsWith('"') || !old?.startsWith('"')).toBe(true);
    }),
  );
});

test('adding and deleting rows and columns leaves the other cells as they were written', () => {
  fc.assert(
    fc.property(file, fc.nat(1), ({ csv, sources, join, row, column }, after) => {
      const blank = Array<string>(csv.width).fill('');
      const edited = (changes: Parameters<typeof applyChanges>[1]) => applyChanges(csv.text, changes);
      expect(edited(csv.insertRows(row + after, [[]]))).toBe(join(sources.toSpliced(row + after, 0, blank)));
      expect(edited(csv.deleteRow(row))).toBe(csv.height === 1 ? '' : join(sources.toSpliced(row, 1)));
      expect(edited(csv.insertColumn(column + after))).toBe(
        join(sources.map((cells) => cells.toSpliced(column + after, 0, ''))),
      );
      expect(edited(csv.deleteColumn(column))).toBe(join(sources.map((cells) => cells.toSpliced(column, 1))));
    }),
  );
});

test('a block lengthens short rows and the table', () => {
  const csv = new Csv('a,b,c\nd', ',');
  const block = [['1'], ['2', '3']];
  expect(applyChanges(csv.text, csv.write({ row: 1, column: 2 }, block))).toBe('a,b,c\nd,,1\n,,2,3');
});

test('the last cell of a single column can be emptied without losing its row', () => {
  const csv = new Csv('a\nb', ',');
  expect(applyChanges(csv.text, csv.write({ row: 1, column: 0 }, [[csv.spell('')]]))).toBe('a\n""');
});

test.each([
  ['a,b\n1,2\n', ','],
  ['1,5;2,5\n3,5;4,5\n', ';'],
  ['Rates, 2027\n\nname;rate\nA;1,5\nB;2\n', ';'],
  ['"a;b","c"\n"d;e","f"\n', ','],
  ['name,tags\nx,a|b\ny,c|d\n', ','],
  ['a\tb, c\n1\t2, 3\n', '\t'],
  ['sep=:\na:b,c\n', ':'],
  ['one\ntwo\n', ','],
])('the separator of %j is %j', (text, separator) => {
  expect(guessSeparator(text, 'a.csv')).toBe(separator);
});

test('quotes count only at the start of a cell, and one that is never closed is reported', () => {
  expect(cellsOf(new Csv('sep=,\n5" nail,"a"b\n', ','))).toEqual([['5" nail', 'ab']]);
  expect(new Csv('a\nb,"c\nd\n', ',').unclosedRow).toBe(1);
});

test('cells are named and found as in a spreadsheet', () => {
  expect([0, 25, 26, 701, 702].map(columnName)).toEqual(['A', 'Z', 'AA', 'ZZ', 'AAA']);
  expect(findCell(new Csv('Été,b\nc,d', ','), 'été', { row: 0, column: 1 })).toEqual({ row: 0, column: 0 });
});

test('a row is found again after rows above it come and go, or it changes', () => {
  const before = new Csv('h\na\n"b\nb"\nc\nd', ',');
  const after = new Csv('new\nnewer\nh\n"b\nb"\nC\nd', ',');
  expect([0, 2, 3, 4].map((row) => before.rowIn(after, row))).toEqual([2, 3, 4, 5]);
});
