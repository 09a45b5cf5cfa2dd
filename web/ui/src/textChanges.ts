import { diffLines } from 'diff';

/** Replaces a range of a text. Changes that are made together are in order, and all refer to the same text. */
export interface TextChange {
  from: number;
  to: number;
  insert: string;
}

/** Past this, all that lies between the first and the last difference is replaced. */
export const maxEditLength = 1000;

/** The text as the editor and its views hold it. */
export const withLineFeeds = (text: string) => text.replace(/\r\n?/g, '\n');

/** The smallest single change that turns `before`, which lies at `offset`, into `after`. */
export function changeBetween(before: string, after: string, offset = 0): TextChange[] {
  if (before === after) return [];
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    {
      from: offset + head,
      to: offset + before.length - tail,
      insert: after.slice(head, after.length - tail),
    },
  ];
}

/** The changes that turn one text into another, and leave alone the lines that both have. */
export function changesBetween(before: string, after: string): TextChange[] {
  return changeBetween(before, after).flatMap((whole) => {
    const old = before.slice(whole.from, whole.to);
    const runs = old && whole.insert ? diffLines(old, whole.insert, { maxEditLength }) : undefined;
    if (!runs) return [whole];
    let at = whole.from;
    return runs.flatMap(({ value, added, removed }, index) => {
      const from = at;
      if (!added) at += value.length;
      const next = runs[index + 1];
      if (removed) return changeBetween(value, next?.added ? next.value : '', from);
      return added && !runs[index - 1]?.removed ? changeBetween('', value, from) : [];
    });
  });
}
