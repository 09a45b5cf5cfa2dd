/** As in a spreadsheet program. */
export const maxColumns = 16_384;

/** Cells as text. A row may be shorter than the table is wide. */
export interface Table {
  height: number;
  width: number;
  row: (index: number) => (string | undefined)[];
}

export interface Position {
  row: number;
  column: number;
}

/** A, B, ... Z, AA, as in a spreadsheet. */
export function columnName(index: number): string {
  const letter = String.fromCharCode(65 + (index % 26));
  return index < 26 ? letter : columnName(Math.floor(index / 26) - 1) + letter;
}

export const cellName = ({ row, column }: Position) => `${columnName(column)}${row + 1}`;

/** The next cell after `start` that contains the words, going round at the end. */
export function findCell(table: Table, words: string, start: Position): Position | undefined {
  const wanted = words.toLowerCase();
  for (let step = 0; step <= table.height; step++) {
    const row = (start.row + step) % table.height;
    const column = table
      .row(row)
      .findIndex((cell, at) => (step > 0 || at > start.column) && cell?.toLowerCase().includes(wanted));
    if (column >= 0) return { row, column };
  }
  return undefined;
}
