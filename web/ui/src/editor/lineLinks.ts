import { EditorSelection } from '@codemirror/state';
import { type BlockInfo, EditorView, lineNumbers } from '@codemirror/view';

/** Goes to what a fragment such as #L12 or #L12-L20 names. One line gets the cursor; several are selected. */
export function showLines(view: EditorView, fragment: string): void {
  const [, first, last] = /^#L(\d+)(?:-L?(\d+))?$/.exec(fragment) ?? [];
  if (first === undefined) return;
  const { doc } = view.state;
  const line = (number: string) => doc.line(Math.min(Math.max(Number(number), 1), doc.lines));
  const { from } = line(first);
  view.dispatch({
    selection: last === undefined ? EditorSelection.cursor(from) : EditorSelection.range(line(last).to, from),
    effects: EditorView.scrollIntoView(from, { y: 'center' }),
  });
}

/** The fragment that names the selected lines. */
export function fragmentOf({ state }: EditorView): string {
  const { from, to } = state.selection.main;
  const [first, last] = [state.doc.lineAt(from).number, state.doc.lineAt(to).number];
  return first === last ? `#L${first}` : `#L${first}-L${last}`;
}

export function linkToSelection(view: EditorView): string {
  const address = new URL(fragmentOf(view), location.href).href;
  history.replaceState(history.state, '', address);
  return address;
}

function pick(view: EditorView, line: BlockInfo, event: Event): boolean {
  const extend = event instanceof MouseEvent && event.shiftKey;
  const { anchor } = view.state.selection.main;
  view.dispatch({
    selection: extend ? { anchor, head: anchor > line.from ? line.from : line.to } : { anchor: line.from },
  });
  linkToSelection(view);
  view.focus();
  return true;
}

/** Line numbers that put a link to their line in the address bar. */
export const linkedLineNumbers = lineNumbers({ domEventHandlers: { mousedown: pick } });
