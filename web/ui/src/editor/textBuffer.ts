import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from '@codemirror/commands';
import { bracketMatching, LanguageDescription, syntaxHighlighting } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Extension, Text, Transaction } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { describeLineEndings, exactText, keepLineEndings, replaceText } from './lineEndings';
import type { Buffer } from './session';

// Nothing here closes brackets, re-indents or trims: a file changes only where the user types.
const behaviour: Extension = [
  keepLineEndings,
  history(),
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  bracketMatching(),
  search({ top: true }),
  syntaxHighlighting(classHighlighter),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-label': 'File content', tabindex: '0' }),
  keymap.of([
    { key: 'Enter', run: insertNewlineKeepIndent, shift: insertNewlineKeepIndent },
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
  ]),
];

const readOnly: Extension = [EditorState.readOnly.of(true), EditorView.editable.of(false)];

/** A session's buffer in CodeMirror. */
export class TextBuffer implements Buffer {
  readonly view: EditorView;
  onEdit?: () => void;

  private readonly access = new Compartment();
  private readonly language = new Compartment();
  private savedDoc = Text.empty;
  private fileName = '';

  constructor() {
    const edits = EditorView.updateListener.of(({ docChanged, transactions }) => {
      if (docChanged && !transactions.every((t) => t.annotation(Transaction.remote))) this.onEdit?.();
    });
    this.view = new EditorView({
      extensions: [behaviour, edits, this.access.of(readOnly), this.language.of([])],
    });
  }

  load(text: string): void {
    this.view.dispatch(replaceText(this.view.state, text), {
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
    this.savedDoc = this.view.state.doc;
  }

  snapshot() {
    const { state } = this.view;
    return { text: exactText(state), markSaved: () => void (this.savedDoc = state.doc) };
  }

  isDirty(): boolean {
    return !this.view.state.doc.eq(this.savedDoc);
  }

  get lineEndings(): string {
    return describeLineEndings(this.view.state);
  }

  setEditable(editable: boolean): void {
    const focused = this.view.root.activeElement === this.view.contentDOM;
    this.view.dispatch({ effects: this.access.reconfigure(editable ? [] : readOnly) });
    if (focused) this.view.focus();
  }

  /** Loads the language that suits a file name. If that fails, the text stays plain. */
  async highlightAs(fileName: string): Promise<void> {
    this.fileName = fileName;
    const support = await LanguageDescription.matchFilename(languages, fileName)
      ?.load()
      .catch(() => undefined);
    // Only the grammar is used, because a language's extras insert text such as closing tags.
    if (this.fileName === fileName) {
      this.view.dispatch({ effects: this.language.reconfigure(support?.language ?? []) });
    }
  }
}
