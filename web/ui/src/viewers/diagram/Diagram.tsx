import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { TextViewProps } from '..';
import { Blank } from '../../components/Blank';
import { Notice } from '../../components/Notice';
import { changeBetween } from '../../textChanges';
import { handleUndoKey } from '../undoKey';
import { differingIds } from './differences';
import { finishLabel } from './drawing';
import { DrawingTools } from './DrawingTools';
import { Hindrance, type Notation } from './engine';
import { useEngine } from './useEngine';
import 'diagram-js/assets/diagram-js.css';
import './diagram.css';

type Props = TextViewProps & { notation: Notation };

export function Diagram(props: Props) {
  const { text, notation, readOnly, onEdit } = props;
  if (text.trim() !== '') return <Drawn {...props} />;
  return (
    <Blank icon="file" title="This diagram is empty">
      {!readOnly && (
        <button onClick={() => onEdit(changeBetween(text, notation.blank))}>Start a diagram</button>
      )}
    </Blank>
  );
}

/** The libraries count lines from 0, and put each fact on a line of its own. */
function explain(message: string): string {
  const line = /\bline: (\d+)/.exec(message)?.[1];
  const cause = (/nested error: (.*)/.exec(message)?.[1] ?? message.split('\n')[0] ?? '').slice(0, 200);
  return line ? `line ${Number(line) + 1}: ${cause}` : cause;
}

function Drawn(props: Props) {
  const { text, other, notation, readOnly } = props;
  const host = useRef<HTMLDivElement>(null);
  const [lossy, setLossy] = useState(false);
  const [accepted, setAccepted] = useState(false);
  const editable = !readOnly && (!lossy || accepted);
  const { engine, error, losses } = useEngine(host, notation, editable, props);
  useLayoutEffect(() => setLossy(losses.length > 0), [losses]);

  const differing = useMemo(() => (other ? differingIds(text, other) : []), [text, other]);
  useLayoutEffect(() => {
    const ids = new Set(differing);
    // Shapes, and the cells of a decision table, all carry their element's id.
    for (const drawn of ids.size > 0
      ? (host.current?.querySelectorAll<HTMLElement>('[data-element-id]') ?? [])
      : [])
      drawn.toggleAttribute('data-differs', ids.has(drawn.dataset.elementId ?? ''));
  });

  // This runs before the page's own handler, so a save includes the label that is being typed.
  const onKeyDownCapture = (event: KeyboardEvent) => {
    if (!engine || !editable) return;
    if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 's') finishLabel(engine);
    const inField =
      event.target instanceof Element && event.target.closest('input, .djs-direct-editing-parent');
    if (!inField) handleUndoKey(event, props);
  };

  const parts = engine?.parts() ?? [];
  return (
    <div class="diagram" onKeyDownCapture={onKeyDownCapture}>
      {error && (
        <Notice tone="error">
          {error instanceof Hindrance
            ? error.message
            : `This is not valid ${notation.name} (${explain(error.message)}). Correct it in the text, or restore an earlier version from its history.`}
        </Notice>
      )}
      {losses[0] && !readOnly && (
        <Notice
          tone="warning"
          actions={!accepted && <button onClick={() => setAccepted(true)}>Edit anyway</button>}
        >
          Part of this file cannot be drawn ({explain(losses[0])}), and editing the diagram may drop that
          part. To keep it, edit the text instead.
        </Notice>
      )}
      <div class="bar diagram-tools" hidden={Boolean(error)}>
        {parts.length > 1 &&
          parts.map(({ id, name, active, open }) => (
            <button key={id} aria-pressed={active} onClick={open}>
              {name}
            </button>
          ))}
        {editable && <button onClick={props.onUndo}>Undo</button>}
        {editable && <button onClick={props.onRedo}>Redo</button>}
        {engine?.drawing() && <DrawingTools engine={engine} editable={editable} />}
      </div>
      <div class={`diagram-host ${error ? 'failed' : ''}`} ref={host} />
    </div>
  );
}
