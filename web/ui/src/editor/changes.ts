import { diffLines } from 'diff';
import type { TextChange } from '../viewers';

/** Past this, all that lies between the first and the last difference is replaced. */
const maxEditLength = 1000;

/** The changes that turn one text into another. */
export function changesBetween(before: string, after: string): TextChange[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const old = before.slice(head, before.length - tail);
  const insert = after.slice(head, after.length - tail);

  const runs = old && insert ? diffLines(old, insert, { maxEditLength }) : undefined;
  if (!runs) return [{ from: head, to: head + old.length, insert }];
  let at = head;
  return runs.flatMap(({ value, added, removed }) => {
    const from = at;
    if (!added) at += value.length;
    return added || removed ? [{ from, to: at, insert: added ? value : '' }] : [];
  });
}
