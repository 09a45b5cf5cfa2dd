import type { TextChange, TextViewProps } from '.';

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

export function applyChanges(text: string, changes: TextChange[]): string {
  let done = 0;
  let result = '';
  for (const { from, to, insert } of changes) {
    result += text.slice(done, from) + insert;
    done = to;
  }
  return result + text.slice(done);
}

/** Gives the keys for undo and redo to the document. Returns whether the event was one of them. */
export function handleUndoKey(
  event: KeyboardEvent,
  document: Pick<TextViewProps, 'onUndo' | 'onRedo'>,
): boolean {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== 'z' && key !== 'y')) return false;
  event.preventDefault();
  event.stopPropagation();
  if (key === 'y' || event.shiftKey) document.onRedo();
  else document.onUndo();
  return true;
}
