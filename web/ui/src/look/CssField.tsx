import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { StateEffect } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { languageOf } from '../editor/languages';
import { styleNonce } from '../nonce';
import '../editor/editor.css';

interface Props {
  label: string;
  initial: string;
  onChange: (css: string) => void;
}

export function CssField(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: box.current ?? undefined,
      doc: latest.current.initial,
      extensions: [
        EditorView.cspNonce.of(styleNonce),
        EditorView.contentAttributes.of({ 'aria-label': latest.current.label, tabindex: '0' }),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) latest.current.onChange(state.doc.toString());
        }),
        lineNumbers(),
        history(),
        bracketMatching(),
        placeholder(':root { --radius: 0; }'),
        syntaxHighlighting(classHighlighter),
        keymap.of([...defaultKeymap, ...historyKeymap]),
      ],
    });
    languageOf('style.css')
      ?.load()
      .then(
        (css) => view.dispatch({ effects: StateEffect.appendConfig.of(css) }),
        () => undefined, // it is edited without colours
      );
    return () => view.destroy();
  }, []);

  return (
    <div class="field">
      <strong>CSS, after the theme</strong>
      <div ref={box} class="editor-box css-field" />
    </div>
  );
}
