import { useState } from 'preact/hooks';
import { plural } from '../../format';
import { cellName, findCell, type Position, type Table } from './table';

interface Props {
  table: Table;
  active: Position;
  onMove: (to: Position) => void;
}

/** Shows the whole of the active cell, and finds cells: the browser's own search sees only those in sight. */
export function GridBar({ table, active, onMove }: Props) {
  const [missed, setMissed] = useState(false);
  const find = (words: string) => {
    const found = findCell(table, words, active);
    setMissed(!found);
    if (found) onMove(found);
  };
  return (
    <div class="grid-bar small">
      <strong>{cellName(active)}</strong>
      <span class="grow grid-value" tabIndex={0}>
        {table.row(active.row)[active.column]}
      </span>
      <span class="muted" role="status">
        {missed ? 'No cell has that. Try fewer letters.' : plural(table.height, 'row')}
      </span>
      <input
        aria-label="Find in the table"
        placeholder="Find, then Enter"
        enterKeyHint="search"
        onInput={() => setMissed(false)}
        onKeyDown={({ key, currentTarget: { value } }) => {
          if (key === 'Enter' && value) find(value);
        }}
      />
    </div>
  );
}
