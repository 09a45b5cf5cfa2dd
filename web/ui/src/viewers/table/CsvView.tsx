import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { TextViewProps } from '..';
import { Blank } from '../../components/Blank';
import { Menu } from '../../components/Menu';
import { Notice } from '../../components/Notice';
import { keyboardIsFree } from '../../focus';
import { plural } from '../../format';
import { baseName } from '../../paths';
import { type TextChange, withLineFeeds } from '../../textChanges';
import { handleUndoKey } from '../undoKey';
import { Csv, guessSeparator, separators } from './csv';
import { Grid, within } from './Grid';
import { GridBar } from './GridBar';
import { cellName, maxColumns, type Position } from './table';
import { useClipboard } from './useClipboard';

/** A cell is open for typing. */
interface Typing {
  /** How it and its row were written before the first keystroke. */
  original?: { cell: string; line: string };
}

export function CsvView(props: TextViewProps) {
  const { text, place, onEdit } = props;
  const name = baseName(place.path);
  // The guess stands once there is a table, so that no edit can change how the other cells are read.
  const [chosen, setChosen] = useState<string>();
  const guessed = useRef<string>(undefined);
  if (text !== '') guessed.current ??= guessSeparator(text, name);
  const separator = chosen ?? guessed.current ?? guessSeparator(text, name);
  const csv = useMemo(() => new Csv(text, separator), [text, separator]);

  const grid = useRef<HTMLDivElement>(null);
  const [position, setPosition] = useState<Position>({ row: 0, column: 0 });
  const [typing, setTyping] = useState<Typing>();
  const active = within(csv, position);
  const { row, column } = active;
  const tooWide = csv.width > maxColumns;
  const value = tooWide ? '' : (csv.row(row)[column] ?? '');
  const editable = !props.readOnly && csv.unclosedRow === undefined;

  // The selection stays on its row when a colleague's save or an undo adds or removes rows above it.
  const last = useRef({ csv, edited: false });
  useLayoutEffect(() => {
    const { csv: before, edited } = last.current;
    last.current = { csv, edited: false };
    if (!edited && before.text !== csv.text) setPosition((at) => ({ ...at, row: before.rowIn(csv, at.row) }));
  }, [csv]);

  const edit = (changes: TextChange[], typed = false) => {
    if (!editable || changes.length === 0) return;
    last.current.edited = true;
    onEdit(changes, typed);
  };
  const moveTo = (to: Position) => {
    setTyping(undefined);
    setPosition(to);
  };
  const open = () => {
    if (editable && !typing) setTyping({});
  };
  const type = (typed: string) => {
    const original = typing?.original ?? { cell: csv.source(active) ?? '', line: csv.line(row) };
    setTyping({ original });
    edit(csv.write(active, [[csv.spell(typed, original.cell)]]), true);
  };
  const cancel = () => {
    if (typing?.original) edit(csv.writeLine(row, typing.original.line));
  };
  const finish = (down: number, across: number) => {
    grid.current?.focus();
    moveTo({ row: row + down, column: column + across });
  };
  const reshape = (changes: TextChange[], to: Position) => {
    edit(changes);
    moveTo(to);
    grid.current?.focus();
  };

  useLayoutEffect(() => setTyping(undefined), [editable]);
  useClipboard(grid, value, (pasted) => {
    // Spreadsheets copy their cells with tabs between them.
    const cells = new Csv(withLineFeeds(pasted), '\t');
    const block = Array.from({ length: cells.height }, (_, down) =>
      cells
        .row(down)
        .map((cell, across) => csv.spell(cell, csv.source({ row: row + down, column: column + across }))),
    );
    edit(csv.write(active, block));
  });
  useLayoutEffect(() => {
    if (keyboardIsFree()) grid.current?.focus({ preventScroll: true });
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const { key, target } = event;
    if (target !== grid.current || !editable || handleUndoKey(event, props)) return;
    const plain = !(event.ctrlKey || event.metaKey) || event.getModifierState('AltGraph');
    if (key === 'Enter' || key === 'F2') open();
    else if (key === 'Delete' || key === 'Backspace')
      edit(csv.write(active, [[csv.spell('', csv.source(active))]]));
    else if (plain && /^.$/u.test(key)) type(key);
    else {
      // An accent or an input method needs a field to compose in.
      if (key === 'Dead' || key === 'Process') open();
      return;
    }
    event.preventDefault();
  };

  if (tooWide) {
    return (
      <Blank icon="table" title={`This table has over ${plural(maxColumns, 'column')}`}>
        <p>That is too wide to show. Open it as text instead.</p>
      </Blank>
    );
  }
  if (csv.height === 0) {
    return (
      <Blank icon="file" title="This table is empty">
        {editable && (
          <button
            onClick={() =>
              edit(
                csv.insertRows(0, [
                  ['Name', 'Value'],
                  ['', ''],
                ]),
              )
            }
          >
            Start a table
          </button>
        )}
      </Blank>
    );
  }

  const editor = typing && editable && (
    <CellEditor
      label={`Cell ${cellName(active)}`}
      value={value}
      onType={type}
      onCancel={cancel}
      onFinish={finish}
    />
  );
  const addRow = (at: number) => reshape(csv.insertRows(at, [[]]), { row: at, column });
  const addColumn = (at: number) => reshape(csv.insertColumn(at), { row, column: at });

  return (
    <div class="sheet" onKeyDown={onKeyDown}>
      {csv.unclosedRow !== undefined && (
        <Notice tone="warning">
          Row {csv.unclosedRow + 1} opens a quotation mark and never closes it. Correct that in the text, and
          the table can be edited again.
        </Notice>
      )}
      <div class="bar sheet-tools">
        {editable && (
          <>
            <Menu label="Row" text="Row" icon="plus" align="start">
              <button onClick={() => addRow(row)}>Add a row above</button>
              <button onClick={() => addRow(row + 1)}>Add a row below</button>
              <button onClick={() => reshape(csv.deleteRow(row), active)}>Delete this row</button>
            </Menu>
            <Menu label="Column" text="Column" icon="plus" align="start">
              <button onClick={() => addColumn(column)}>Add a column to the left</button>
              <button onClick={() => addColumn(column + 1)}>Add a column to the right</button>
              <button onClick={() => reshape(csv.deleteColumn(column), active)}>Delete this column</button>
            </Menu>
            <button onClick={props.onUndo}>Undo</button>
            <button onClick={props.onRedo}>Redo</button>
          </>
        )}
        <span class="grow" />
        <label class="check muted">
          Separator
          <select value={separator} onChange={(event) => setChosen(event.currentTarget.value)}>
            {Object.entries({ [separator]: separator, ...separators }).map(([character, word]) => (
              <option key={character} value={character}>
                {word}
              </option>
            ))}
          </select>
        </label>
      </div>
      <Grid
        table={csv}
        label={name}
        active={active}
        onMove={moveTo}
        onOpen={open}
        editor={editor}
        element={grid}
      />
      <GridBar table={csv} active={active} onMove={moveTo} />
    </div>
  );
}

interface EditorProps {
  label: string;
  value: string;
  onType: (value: string) => void;
  onCancel: () => void;
  onFinish: (down: number, across: number) => void;
}

/** Each keystroke goes straight into the document, so there is nothing to confirm and nothing to lose. */
function CellEditor({ label, value, onType, onCancel, onFinish }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const { key, shiftKey, isComposing } = event;
    if (isComposing) return;
    if (key === 'Escape') {
      onCancel();
      onFinish(0, 0);
    } else if (key === 'Enter' && !shiftKey) onFinish(1, 0);
    else if (key === 'Tab') onFinish(0, shiftKey ? -1 : 1);
    else if (/^Arrow(Up|Down)$/.test(key) && !value.includes('\n')) onFinish(key === 'ArrowUp' ? -1 : 1, 0);
    else return;
    event.preventDefault();
  };

  return (
    <textarea
      ref={field}
      aria-label={label}
      value={value}
      rows={Math.min(6, value.split('\n').length)}
      spellcheck={false}
      autocapitalize="off"
      onInput={(event) => onType(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
