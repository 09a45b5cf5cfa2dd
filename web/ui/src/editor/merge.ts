import type { Conflict, MergePart } from '../api/drafts';

export type Choice = 'mine' | 'theirs' | 'both';

export const isConflict = (part: MergePart): part is Conflict => 'mine' in part;

function choose({ mine, theirs }: Conflict, choice: Choice): string {
  if (choice !== 'both') return choice === 'mine' ? mine : theirs;
  // The last line of a file may have no ending, and must not run into the other side's first.
  const runsOn = mine !== '' && theirs !== '' && !/[\r\n]$/.test(mine);
  return mine + (runsOn ? (/\r\n?|\n/.exec(mine + theirs)?.[0] ?? '\n') : '') + theirs;
}

/** The merged text, given a choice for each conflict in order. */
export function resolve(parts: MergePart[], choices: Choice[] = []): string {
  let next = 0;
  return parts
    .map((part) => (isConflict(part) ? choose(part, choices[next++] ?? 'both') : part.text))
    .join('');
}
