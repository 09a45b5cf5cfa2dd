import { useCallback, useMemo, useState } from 'preact/hooks';
import { fileUrl, type Place } from '../../api/files';
import { Loaded } from '../../components/Loaded';
import { plural } from '../../format';
import { useLoad } from '../../state/useLoad';
import { kindOf } from '../../viewers';
import { Csv, guessSeparator } from '../../viewers/table/csv';
import { columnName, maxColumns, type Table } from '../../viewers/table/table';
import { loadWorkbook, tableOf } from '../../viewers/table/workbook';
import { compareTables, type Pair } from './cells';
import { type DiffProps, incomparable, readLines } from './sides';

const cellsAtOnce = 5000;
const nothing: Table = { height: 0, width: 0, row: () => [] };

interface Named {
  name: string;
  table: Table;
  cut?: boolean;
}

async function readTables(side: Place | undefined): Promise<Named[]> {
  if (!side) return [];
  if (kindOf(side.path) === 'xlsx')
    return (await loadWorkbook(fileUrl(side))).map((sheet) => ({ ...sheet, table: tableOf(sheet) }));
  const text = await readLines(side);
  const table = new Csv(text, guessSeparator(text, side.path));
  if (table.width > maxColumns) throw incomparable('This table is too wide to compare by cell.');
  return [{ name: '', table }];
}

/** Sheets go by name. If just one has gone and one has come, it was renamed. */
function pairSheets(before: Named[], after: Named[]): [Named | undefined, Named | undefined][] {
  const twin = ({ name }: Named, others: Named[]) => others.find((other) => other.name === name);
  const gone = before.filter((sheet) => !twin(sheet, after));
  const renamed = gone.length === 1 && before.length === after.length ? gone.pop() : undefined;
  return [
    ...after.map((sheet): [Named | undefined, Named] => [twin(sheet, before) ?? renamed, sheet]),
    ...gone.map((sheet): [Named, undefined] => [sheet, undefined]),
  ];
}

export function TableDiff({ sides }: DiffProps) {
  const tables = useLoad(useCallback(() => Promise.all(sides.map(readTables)), [sides]));
  return (
    <Loaded from={tables}>
      {([before = [], after = []]) =>
        pairSheets(before, after).map(([old, fresh], at) => <SheetDiff key={at} old={old} fresh={fresh} />)
      }
    </Loaded>
  );
}

const fate = ([before, after]: Pair) =>
  before === undefined ? 'added' : after === undefined ? 'removed' : undefined;

function SheetDiff({ old, fresh }: { old?: Named; fresh?: Named }) {
  const [before, after] = [old?.table ?? nothing, fresh?.table ?? nothing];
  const { columns, rows } = useMemo(() => compareTables(before, after), [before, after]);
  const [count, setCount] = useState(Math.ceil(cellsAtOnce / Math.max(1, columns.length)));
  const changed = rows.filter((row) => row.changed).length;
  // The first row usually names the columns, and a change is easier to place between its neighbours.
  const shown = rows.flatMap(({ pair }, at) =>
    at === 0 || [at - 1, at, at + 1].some((near) => rows[near]?.changed) ? [{ pair, at }] : [],
  );
  const title = [...new Set([old?.name, fresh?.name])].filter(Boolean).join(' → ');

  return (
    <>
      <p class="excerpt muted">
        {title && <strong>{`${title}${old ? (fresh ? '' : ' (removed)') : ' (added)'}: `}</strong>}
        {changed > 0 ? `${plural(changed, 'row')} changed.` : 'No cell shows another value.'}
        {(old?.cut === true || fresh?.cut) &&
          ' This sheet is too long to compare whole: download it to see its end.'}
      </p>
      {changed > 0 && (
        <div class="table-diff" tabIndex={0} role="group" aria-label={title || 'Cells'}>
          <table>
            <thead>
              <tr>
                <td />
                {columns.map((pair, at) => (
                  <th key={at} scope="col" class={fate(pair)}>
                    {columnName(pair[1] ?? pair[0] ?? 0)} {old && fresh && fate(pair)}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.slice(0, count).map(({ pair, at }, index) => {
                const [were, are] = [before.row(pair[0] ?? -1), after.row(pair[1] ?? -1)];
                return (
                  <tr key={at} class={index > 0 && shown[index - 1]?.at !== at - 1 ? 'after-gap' : undefined}>
                    <th scope="row" class={fate(pair)}>
                      {fate(pair) && (fate(pair) === 'added' ? '+ ' : '− ')}
                      {(pair[1] ?? pair[0] ?? 0) + 1}
                    </th>
                    {columns.map((column, across) => {
                      const [was = '', is = ''] = [were[column[0] ?? -1], are[column[1] ?? -1]];
                      return (
                        <td
                          key={across}
                          class={fate(pair) ?? fate(column) ?? (was === is ? undefined : 'changed')}
                        >
                          {was === is ? (
                            is
                          ) : (
                            <>
                              {was && <del>{was}</del>} {is && <ins>{is}</ins>}
                            </>
                          )}
                        </td>
                      );
                    })}
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      )}
      {changed > 0 && count < shown.length && (
        <button onClick={() => setCount(count * 3)}>Show more rows</button>
      )}
    </>
  );
}
