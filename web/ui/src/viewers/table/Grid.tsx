import type { ComponentChildren, RefObject } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { columnName, type Position, type Table } from './table';
import './table.css';

/** As in table.css. */
const rowHeight = 30;
/** Browsers cap an element's height, so a longer table moves more than a pixel for each one scrolled. */
const maxScrollHeight = 8_000_000;
const spareRows = 8;
const maxShownLength = 300;
const numeric = /^[-+(]?\p{Sc}?\s?\d[\d.,\s]*[%)\p{Sc}]?$/u;

interface Props {
  table: Table;
  label: string;
  active: Position;
  onMove: (to: Position) => void;
  /** The active cell was clicked. */
  onOpen?: () => void;
  /** Stands in the active cell while that is edited. */
  editor?: ComponentChildren;
  element?: RefObject<HTMLDivElement | null>;
}

/** Where each column starts, and where the last one ends. The first rows decide the widths. */
function measure(table: Table): number[] {
  const sample = Array.from({ length: Math.min(table.height, 100) }, (_, row) => table.row(row));
  let edge = 24 + 8 * String(table.height).length;
  const edges = [edge];
  for (let column = 0; column < table.width; column++) {
    const longest = Math.max(...sample.map((cells) => cells[column]?.length ?? 0));
    edges.push((edge += Math.min(360, Math.max(96, 24 + 9 * longest))));
  }
  return edges;
}

/** The indexes from `first` to `last`, and `also`, in order. */
function indexes(first: number, last: number, also: number): number[] {
  const range = Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at);
  return [...new Set([...range, also])].sort((a, b) => a - b);
}

function stepOf({ key, ctrlKey, metaKey }: KeyboardEvent, page: number): [number, number] | undefined {
  const far = ctrlKey || metaKey ? Infinity : 0;
  const steps: Record<string, [number, number]> = {
    ArrowUp: [-1 - far, 0],
    ArrowDown: [1 + far, 0],
    ArrowLeft: [0, -1 - far],
    ArrowRight: [0, 1 + far],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [-far, -Infinity],
    End: [far, Infinity],
  };
  return steps[key];
}

export const within = (table: Table, { row, column }: Position): Position => ({
  row: Math.max(0, Math.min(row, table.height - 1)),
  column: Math.max(0, Math.min(column, table.width - 1)),
});

/** Draws only the cells in sight, so that the size of a table costs nothing. */
export function Grid({ table, label, active, onMove, onOpen, editor, element }: Props) {
  const own = useRef<HTMLDivElement>(null);
  const scroller = element ?? own;
  const id = useId();
  const [sight, setSight] = useState({ top: 0, left: 0, width: 1280, height: 720 });
  const look = () => {
    const { scrollTop, scrollLeft, clientWidth, clientHeight } = scroller.current ?? document.body;
    setSight({ top: scrollTop, left: scrollLeft, width: clientWidth, height: clientHeight });
  };

  // Columns keep their widths while a cell is typed in.
  const measured = useRef(table);
  if (!editor || table.width !== measured.current.width) measured.current = table;
  const still = measured.current;
  const edges = useMemo(() => measure(still), [still]);
  const edge = (column: number) => edges[column] ?? 0;
  const fullHeight = (table.height + 1) * rowHeight;
  const height = Math.min(fullHeight, maxScrollHeight);
  const pace = height < fullHeight ? (fullHeight - sight.height) / (height - sight.height) : 1;
  const top = sight.top * pace;

  const reveal = () => {
    const view = scroller.current;
    if (!view) return;
    const y = active.row * rowHeight;
    const lowest = y + 2 * rowHeight - view.clientHeight;
    if (view.scrollTop * pace > y) view.scrollTop = Math.floor(y / pace);
    else if (view.scrollTop * pace < lowest) view.scrollTop = Math.ceil(lowest / pace);
    const leftmost = edge(active.column + 1) - view.clientWidth;
    view.scrollLeft = Math.min(Math.max(view.scrollLeft, leftmost), edge(active.column) - edge(0));
    look();
  };
  const latest = useRef({ look, reveal });
  latest.current = { look, reveal };
  const editing = Boolean(editor);
  useLayoutEffect(() => latest.current.reveal(), [active.row, active.column, editing]);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => latest.current.look());
    if (scroller.current) sizes.observe(scroller.current);
    return () => sizes.disconnect();
  }, [scroller]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = stepOf(event, Math.floor(sight.height / rowHeight) - 1);
    if (!step || event.altKey || event.target !== scroller.current) return;
    event.preventDefault();
    onMove(within(table, { row: active.row + step[0], column: active.column + step[1] }));
  };

  const rows = indexes(
    Math.max(0, Math.floor(top / rowHeight) - spareRows),
    Math.min(table.height - 1, Math.ceil((top + sight.height) / rowHeight) + spareRows),
    active.row,
  );
  const columns = indexes(
    Math.max(0, edges.findLastIndex((x) => x < sight.left) - 1),
    Math.min(table.width - 1, edges.findLastIndex((x) => x < sight.left + sight.width) + 1),
    active.column,
  );
  const across = (column: number) => ({
    left: `${edge(column)}px`,
    width: `${edge(column + 1) - edge(column)}px`,
  });
  const gutter = { width: `${edge(0)}px` };
  // Once the first row has gone by, its values name the columns.
  const titles = top >= rowHeight ? table.row(0) : [];

  return (
    <div
      ref={scroller}
      class="grid"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={table.height + 1}
      aria-colcount={table.width + 1}
      aria-activedescendant={id}
      onScroll={look}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={{ width: `${edge(table.width)}px`, height: `${height}px` }}>
        <div role="row" aria-rowindex={1} class="grid-head">
          <div role="columnheader" aria-colindex={1} class="grid-gutter" style={gutter}>
            #
          </div>
          {columns.map((column) => (
            <div key={column} role="columnheader" aria-colindex={column + 2} style={across(column)}>
              {columnName(column)} <b>{titles[column]?.slice(0, maxShownLength)}</b>
            </div>
          ))}
        </div>
        {rows.map((row) => {
          const cells = table.row(row);
          const y = (row + 1) * rowHeight - top + sight.top;
          return (
            <div key={row} role="row" aria-rowindex={row + 2} style={{ top: `${y}px` }}>
              <div role="rowheader" aria-colindex={1} class="grid-gutter" style={gutter}>
                {row + 1}
              </div>
              {columns.map((column) => {
                const isActive = row === active.row && column === active.column;
                const value = cells[column]?.slice(0, maxShownLength) ?? '';
                return (
                  <div
                    key={column}
                    id={isActive ? id : undefined}
                    role="gridcell"
                    aria-colindex={column + 2}
                    aria-selected={isActive}
                    class={numeric.test(value) ? 'number' : undefined}
                    style={across(column)}
                    onClick={() => (isActive ? onOpen?.() : onMove({ row, column }))}
                  >
                    {isActive && editor ? editor : value}
                  </div>
                );
              })}
            </div>
          );
        })}
      </div>
    </div>
  );
}
