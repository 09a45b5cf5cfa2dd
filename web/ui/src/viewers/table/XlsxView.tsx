import { useCallback, useMemo, useRef, useState } from 'preact/hooks';
import type { FileViewProps } from '..';
import { Blank } from '../../components/Blank';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { plural } from '../../format';
import { useLoad } from '../../state/useLoad';
import { Grid, within } from './Grid';
import { GridBar } from './GridBar';
import { useClipboard } from './useClipboard';
import { loadWorkbook, tableOf } from './workbook';
import type { Sheet } from './xlsx';

export function XlsxView({ url }: FileViewProps) {
  const [chosen, setChosen] = useState<string>();
  return (
    <Loaded from={useLoad(useCallback(() => loadWorkbook(url), [url]))}>
      {(sheets) => {
        const open = sheets.find(({ name }) => name === chosen) ?? sheets[0];
        return (
          <div class="sheet">
            <div class="bar sheet-tools" role="group" aria-label="Sheets">
              {sheets.map(({ name }) => (
                <button key={name} aria-pressed={name === open?.name} onClick={() => setChosen(name)}>
                  {name}
                </button>
              ))}
            </div>
            {open && <SheetView key={open.name} sheet={open} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function SheetView({ sheet }: { sheet: Sheet }) {
  const table = useMemo(() => tableOf(sheet), [sheet]);
  const grid = useRef<HTMLDivElement>(null);
  const [position, setPosition] = useState({ row: 0, column: 0 });
  const active = within(table, position);
  useClipboard(grid, table.row(active.row)[active.column] ?? '');

  if (table.height === 0) return <Blank icon="file" title="This sheet has no cells to show" />;
  return (
    <>
      {sheet.cut && (
        <Notice tone="info">
          Only the first {plural(table.height, 'row')} are shown. Download the workbook to see the rest.
        </Notice>
      )}
      <Grid table={table} label={sheet.name} active={active} onMove={setPosition} element={grid} />
      <GridBar table={table} active={active} onMove={setPosition} />
    </>
  );
}
