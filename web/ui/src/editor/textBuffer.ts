import {
  defaultKeymap,
  history,
  historyKeymap,
  insertNewlineKeepIndent,
  redo,
  undo,
  isolateHistory,
} from '@codemirror/commands';
import { bracketMatching, foldGutter, foldKeymap, syntaxHighlighting } from '@codemirror/language';
import { highlightSelectionMatches, openSearchPanel, search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Extension, Text, Transaction } from '@codemirror/state';
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
} from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { styleNonce } from '../nonce';
import { Store } from '../state/store';
import type { TextChange } from '../textChanges';
import { languageOf } from './languages';
import { exactText, keepLineEndings, replaceText } from './lineEndings';
import { linkedLineNumbers } from './lineLinks';
import type { Buffer, Snapshot } from './state';

const searchWords = {
  next: 'Next',
  previous: 'Previous',
  all: 'Select all',
  'match case': 'Match case',
  regexp: 'Pattern',
  'by word': 'Whole words',
  replace: 'Replace',
  'replace all': 'Replace all',
  close: 'Close',
};

function openReplace(view: EditorView): boolean {
  openSearchPanel(view);
  view.dom.querySelector<HTMLInputElement>('.cm-search [name=replace]')?.select();
  return true;
}

// Nothing here closes brackets, re-indents or trims: a file changes only where the user types.
// Tab is not bound either, so it moves the focus as it does everywhere else.
const behaviour: Extension = [
  EditorView.cspNonce.of(styleNonce),
  keepLineEndings,
  history(),
  linkedLineNumbers,
  foldGutter(),
  drawSelection(),
  EditorState.allowMultipleSelections.of(true),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSelectionMatches({ minSelectionLength: 2 }),
  highlightSpecialChars(),
  bracketMatching(),
  search({ top: true }),
  EditorState.phrases.of(searchWords),
  syntaxHighlighting(classHighlighter),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-label': 'File content', tabindex: '0' }),
  keymap.of([
    { key: 'Enter', run: insertNewlineKeepIndent, shift: insertNewlineKeepIndent },
    { key: 'Ctrl-h', mac: 'Mod-Alt-f', run: openReplace, scope: 'editor search-panel' },
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...foldKeymap,
  ]),
];

const readOnly: Extension = [EditorState.readOnly.of(true), EditorView.editable.of(false)];

/** A session's buffer in CodeMirror. Tables and diagrams edit this same document. */
export class TextBuffer implements Buffer {
  readonly view: EditorView;
  /** Follows the text and the selection. */
  readonly state: Store<EditorState>;
  onEdit?: () => void;

  private readonly access = new Compartment();
  private readonly language = new Compartment();
  private savedDoc = Text.empty;
  private fileName = '';
  private scroll?: ReturnType<EditorView['scrollSnapshot']>;

  constructor() {
    const edits = EditorView.updateListener.of(({ docChanged, selectionSet, transactions, state }) => {
      if (docChanged && !transactions.every((t) => t.annotation(Transaction.remote))) this.onEdit?.();
      if (transactions.length > 0 && (docChanged || selectionSet)) this.state.set(state);
    });
    this.view = new EditorView({
      extensions: [behaviour, edits, this.access.of(readOnly), this.language.of([])],
    });
    this.state = new Store(this.view.state);
  }

  load(text: string, saved?: string): void {
    const change = this.view.state.update(replaceText(this.view.state, text), {
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
    // A view that is off the page would draw every line that a change brings, but starts afresh with a few.
    if (this.view.dom.isConnected) this.view.dispatch(change);
    else this.view.setState(change.state);
    const { state } = this.view;
    this.savedDoc = saved === undefined ? state.doc : state.toText(saved);
    this.state.set(state);
  }

  snapshot(): Snapshot {
    const { state } = this.view;
    return {
      text: exactText(state),
      isCurrent: () => this.view.state.doc.eq(state.doc),
      markSaved: () => void (this.savedDoc = state.doc),
    };
  }

  isDirty(): boolean {
    return !this.view.state.doc.eq(this.savedDoc);
  }

  /** Makes another view's changes as if they were typed. */
  readonly edit = (changes: TextChange[], typed = false): void => {
    if (!this.view.state.readOnly)
      this.view.dispatch({
        changes,
        userEvent: 'input.type',
        annotations: typed ? [] : isolateHistory.of('full'),
      });
  };

  readonly undo = (): void => void undo(this.view);
  readonly redo = (): void => void redo(this.view);

  find(): void {
    openSearchPanel(this.view);
  }

  /** Puts the text on the page, scrolled as it last was. Returns a function that takes it off. */
  mount(host: HTMLElement): () => void {
    host.append(this.view.dom);
    if (this.scroll) this.view.dispatch({ effects: this.scroll });
    return () => {
      this.scroll = this.view.scrollSnapshot();
      this.view.dom.remove();
    };
  }

  setEditable(editable: boolean): void {
    if (editable !== this.view.state.readOnly) return;
    const focused = this.view.root.activeElement === this.view.contentDOM;
    this.view.dispatch({ effects: this.access.reconfigure(editable ? [] : readOnly) });
    if (focused) this.view.focus();
  }

  /** Loads the language that suits a file name. If that fails, the text stays plain. */
  async highlightAs(fileName: string): Promise<void> {
    if (fileName === this.fileName) return;
    this.fileName = fileName;
    const support = await languageOf(fileName)
      ?.load()
      .catch(() => undefined);
    // Only the grammar is used, because a language's extras insert text such as closing tags.
    if (this.fileName === fileName) {
      this.view.dispatch({ effects: this.language.reconfigure(support?.language ?? []) });
    }
  }
}
