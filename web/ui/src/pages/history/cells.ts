import { diffArrays } from 'diff';
import type { Table } from '../../viewers/table/table';

/** A row or column's index in the older table and in the newer. One that was added or removed has only one. */
export type Pair = [before: number | undefined, after: number | undefined];

export interface TableChanges {
  columns: Pair[];
  rows: { pair: Pair; changed: boolean }[];
}

const range = (start: number, count: number) => Array.from({ length: count }, (_, at) => start + at);

const inOrder = (before: number[], after: number[]): Pair[] =>
  range(0, Math.max(before.length, after.length)).map((at) => [before[at], after[at]]);

/** Pairs those that match, and leaves each stretch between them to `rest`. */
function align(
  before: number[],
  after: number[],
  match: (a: number, b: number) => boolean,
  rest: (before: number[], after: number[]) => Pair[],
  deadline: number,
): Pair[] {
  if (before.length === 0 || after.length === 0) return inOrder(before, after);
  const runs = diffArrays(before, after, { comparator: match, timeout: deadline - Date.now() });
  if (!runs) return inOrder(before, after);
  const pairs: Pair[][] = [];
  let [a, b, settledA, settledB] = [0, 0, 0, 0];
  for (const { added, removed, count } of [...runs, { added: false, removed: false, count: 0 }]) {
    if (removed) a += count;
    else if (added) b += count;
    else {
      pairs.push(rest(before.slice(settledA, a), after.slice(settledB, b)));
      pairs.push(inOrder(before.slice(a, a + count), after.slice(b, b + count)));
      [settledA, settledB] = [(a += count), (b += count)];
    }
  }
  return pairs.flat();
}

/** Works out which rows and columns are the same ones, so that adding either does not change every cell after it. */
export function compareTables(before: Table, after: Table): TableChanges {
  const [oldTitles, newTitles] = [before.row(0), after.row(0)];
  const [oldColumns, newColumns] = [range(0, before.width), range(0, after.width)];
  const sameTitle = (a: number, b: number) => oldTitles[a] === newTitles[b];
  // A first row with numbers, blanks or repeats is data, and does not tell where the columns went.
  const areTitles = (row: (string | undefined)[]) =>
    new Set(row).size === before.width && Array.from(row).every((cell = '') => isNaN(Number(cell)));
  const columns =
    before.width === after.width && !(areTitles(oldTitles) && areTitles(newTitles))
      ? inOrder(oldColumns, newColumns)
      : align(oldColumns, newColumns, sameTitle, inOrder, Date.now() + 500);

  const shared = columns.filter((pair) => !pair.includes(undefined));
  const [oldRows = [], newRows = []] = [before, after].map((table, side) =>
    range(0, table.height).map((row) => {
      const cells = table.row(row);
      return cells.length === 0 ? [] : shared.map((pair) => cells[pair[side] ?? -1] ?? '');
    }),
  );
  const differences = (a: number, b: number) => {
    const [old = [], fresh = []] = [oldRows[a], newRows[b]];
    let count = 0;
    for (let at = Math.max(old.length, fresh.length); at-- > 0;)
      if ((old[at] ?? '') !== (fresh[at] ?? '')) count++;
    return count;
  };
  const deadline = Date.now() + 1500;
  const alike = (old: number[], fresh: number[]) =>
    old.length === fresh.length
      ? inOrder(old, fresh)
      : align(old, fresh, (a, b) => differences(a, b) <= shared.length / 2, inOrder, deadline);
  const pairs = align(
    range(0, before.height),
    range(0, after.height),
    (a, b) => differences(a, b) === 0,
    alike,
    deadline,
  );

  const lone = columns.filter((pair) => pair.includes(undefined));
  const changed = ([a, b]: Pair) => {
    if (a === undefined || b === undefined || differences(a, b) > 0) return true;
    const [old, fresh] = lone.length > 0 ? [before.row(a), after.row(b)] : [[], []];
    return lone.some(([x, y]) => (x === undefined ? fresh[y ?? -1] : old[x]));
  };
  return { columns, rows: pairs.map((pair) => ({ pair, changed: changed(pair) })) };
}
