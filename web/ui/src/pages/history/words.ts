import { diffArrays } from 'diff';
import type { PatchLine } from './patch';

export interface Stretch {
  text: string;
  changed: boolean;
}

/** A word or a number, a run of spaces, or any other single character, as are those of scripts without spaces. */
const word =
  /\d+(?:[.,]\d+)+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|[ \t]+|[^]/gu;

const wordsOf = (lines: PatchLine[]) =>
  lines
    .map(({ text }) => text)
    .join('\n')
    .match(word) ?? [];

/** Splits the lines that were removed, and those that took their place, into what changed and what did not. */
function markBlock(removed: PatchLine[], added: PatchLine[], timeout: number): Stretch[][] {
  const runs = diffArrays(wordsOf(removed), wordsOf(added), { timeout });
  return [removed, added].flatMap((lines, side) => {
    if (!runs || lines.length === 0) return lines.map(({ text }) => [{ text, changed: true }]);
    const marked: Stretch[][] = [[]];
    for (const run of runs.filter((run) => !(side === 0 ? run.added : run.removed))) {
      for (const [at, text] of run.value.join('').split('\n').entries()) {
        if (at > 0) marked.push([]);
        if (text) marked.at(-1)?.push({ text, changed: run.added || run.removed });
      }
    }
    // A space between two changed words reads better as part of the change.
    return marked.map((stretches) =>
      stretches.reduce<Stretch[]>((joined, { text, changed }, at) => {
        const last = joined.at(-1);
        const between = text.trim() === '' && last?.changed && stretches[at + 1]?.changed;
        if (last?.changed && (changed || between)) last.text += text;
        else joined.push({ text, changed });
        return joined;
      }, []),
    );
  });
}

/** The stretches of each removed or added line. If finding them takes too long, a whole line counts as changed. */
export function markWords(lines: PatchLine[]): Map<PatchLine, Stretch[]> {
  const marks = new Map<PatchLine, Stretch[]>();
  const deadline = Date.now() + 1000;
  let block: PatchLine[] = [];
  for (const line of [...lines, undefined]) {
    if (line?.kind === 'removed' || line?.kind === 'added') block.push(line);
    else if (line?.kind !== 'note' && block.length > 0) {
      const removed = block.filter(({ kind }) => kind === 'removed');
      const added = block.filter(({ kind }) => kind === 'added');
      const marked = markBlock(removed, added, Math.min(300, deadline - Date.now()));
      for (const [at, one] of [...removed, ...added].entries()) marks.set(one, marked[at] ?? []);
      block = [];
    }
  }
  return marks;
}
