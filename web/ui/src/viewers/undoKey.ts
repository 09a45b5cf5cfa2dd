import type { TextViewProps } from '.';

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
