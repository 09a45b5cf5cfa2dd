/**
 * Separated values that know where each cell lies in the text, so that an edit touches no other byte.
 * Quotes are read as spreadsheets read them: they count only at the start of a cell.
 */

import { diffArrays } from 'diff';
import { changeBetween, maxEditLength, type TextChange } from '../../textChanges';
import type { Position, Table } from './table';

/** In order of preference: a comma is the likeliest to be part of a value. */
export const separators = { '\t': 'Tab', ';': 'Semicolon', '|': 'Bar', ',': 'Comma' };

/** Excel's way of naming the separator, on a line above the table. */
const declaration = /^sep=(.)\n/i;
const quote = 34;
const newline = 10;

interface Span {
  from: number;
  to: number;
}

export class Csv implements Table {
  readonly height: number;
  readonly width: number = 0;
  /** The first row with a quote that is never closed. */
  unclosedRow?: number;
  /** How many cells go on after their closing quote. */
  strayQuotes = 0;

  private readonly starts: number[] = [];
  private readonly separatorCode: number;

  constructor(
    readonly text: string,
    readonly separator: string,
  ) {
    this.separatorCode = separator.charCodeAt(0);
    for (let at = declaration.exec(text)?.[0].length ?? 0; at < text.length;) {
      this.starts.push(at);
      let cells = 0;
      do {
        at = this.cellEnd(at) + 1;
        cells++;
      } while (text.charCodeAt(at - 1) === this.separatorCode);
      if (cells > this.width) this.width = cells;
    }
    this.height = this.starts.length;
  }

  private closingQuote(opening: number): number {
    let at = this.text.indexOf('"', opening + 1);
    while (at >= 0 && this.text.charCodeAt(at + 1) === quote) at = this.text.indexOf('"', at + 2);
    return at;
  }

  private cellEnd(from: number): number {
    const { text, separatorCode } = this;
    const closing = text.charCodeAt(from) === quote ? this.closingQuote(from) : undefined;
    if (closing === -1) this.unclosedRow ??= this.starts.length - 1;
    let at = closing && closing > 0 ? closing + 1 : from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === separatorCode || code === newline) break;
    }
    if (closing && at > closing + 1) this.strayQuotes++;
    return at;
  }

  private spans(row: number): Span[] {
    const spans: Span[] = [];
    for (let from = this.starts[row]; from !== undefined;) {
      const to = this.cellEnd(from);
      spans.push({ from, to });
      from = this.text.charCodeAt(to) === this.separatorCode ? to + 1 : undefined;
    }
    return spans;
  }

  row(index: number): string[] {
    return this.spans(index).map(({ from, to }) => {
      const closing = this.text.charCodeAt(from) === quote ? this.closingQuote(from) : -1;
      if (closing < 0) return this.text.slice(from, to);
      return this.text.slice(from + 1, closing).replaceAll('""', '"') + this.text.slice(closing + 1, to);
    });
  }

  /** A cell as it is written, with its quotes. Undefined past the end of its row. */
  source({ row, column }: Position): string | undefined {
    const span = this.spans(row)[column];
    return span && this.text.slice(span.from, span.to);
  }

  /** A row as it is written, with its line end. */
  line(row: number): string {
    return this.text.slice(this.starts[row] ?? this.text.length, this.starts[row + 1]);
  }

  writeLine(row: number, line: string): TextChange[] {
    return changeBetween(this.line(row), line, this.starts[row] ?? this.text.length);
  }

  /** Where a row is in a later version of the table. */
  rowIn(later: Csv, row: number): number {
    const lines = (csv: Csv) => csv.starts.map((_, at) => csv.line(at));
    let [from, to] = [0, 0];
    for (const { added, removed, count } of diffArrays(lines(this), lines(later), { maxEditLength }) ?? []) {
      if (!added && row < from + count) break;
      if (!added) from += count;
      if (!removed) to += count;
    }
    return to + row - from;
  }

  /** How to write a value in place of `old`. A cell that had quotes keeps them. */
  spell(value: string, old = ''): string {
    const needsQuotes = old.startsWith('"') || value.includes(this.separator) || /["\n]/.test(value);
    // Without quotes, an empty cell that is a whole row would be a blank line.
    return needsQuotes || (value === '' && this.width === 1) ? `"${value.replaceAll('"', '""')}"` : value;
  }

  /** Writes a block of spelled cells, lengthening rows and the table as needed. */
  write({ row, column }: Position, block: string[][]): TextChange[] {
    const changes = block.slice(0, Math.max(0, this.height - row)).flatMap((cells, down) => {
      const spans = this.spans(row + down);
      const inside = cells.flatMap((cell, across) => {
        const span = spans[column + across];
        return span ? changeBetween(this.text.slice(span.from, span.to), cell, span.from) : [];
      });
      const beyond = this.padded(cells, column).slice(spans.length);
      const end = spans.at(-1)?.to ?? 0;
      const insert = beyond.map((cell) => this.separator + cell).join('');
      return beyond.some(Boolean) ? [...inside, { from: end, to: end, insert }] : inside;
    });
    const added = block.slice(Math.max(0, this.height - row)).map((cells) => this.padded(cells, column));
    return [...changes, ...this.insertRows(this.height, added)];
  }

  private padded(cells: string[], column: number): string[] {
    return [...Array<string>(column).fill(''), ...cells];
  }

  /** Adds rows above `row`, as wide as the table. The file keeps its final line end, or its lack of one. */
  insertRows(row: number, rows: string[][]): TextChange[] {
    if (rows.length === 0) return [];
    const line = (cells: string[]) =>
      Array.from({ length: Math.max(this.width, cells.length) }, (_, at) => cells[at] ?? '').join(
        this.separator,
      ) || '""';
    const lines = rows.map(line).join('\n');
    const at = this.starts[row] ?? this.text.length;
    const midLine = at > 0 && this.text.charCodeAt(at - 1) !== newline;
    return [{ from: at, to: at, insert: midLine ? `\n${lines}` : `${lines}\n` }];
  }

  deleteRow(row: number): TextChange[] {
    const from = this.starts[row];
    if (from === undefined) return [];
    const to = this.starts[row + 1] ?? this.text.length;
    const unended = this.text.charCodeAt(to - 1) !== newline && row > 0 && this.starts[row - 1] !== from - 1;
    return [{ from: unended ? from - 1 : from, to, insert: '' }];
  }

  /** Blank lines, and rows that end before the column, stay as they are. */
  insertColumn(column: number): TextChange[] {
    return this.starts.flatMap((start, row) => {
      const spans = this.spans(row);
      const at = spans[column]?.from ?? spans[column - 1]?.to;
      const blank = this.text.charCodeAt(start) === newline;
      return at === undefined || blank ? [] : [{ from: at, to: at, insert: this.separator }];
    });
  }

  deleteColumn(column: number): TextChange[] {
    return this.starts.flatMap((_, row) => {
      const spans = this.spans(row);
      const span = spans[column];
      if (!span) return [];
      const from = spans[column - 1]?.to ?? span.from;
      const to = column === 0 ? (spans[1]?.from ?? span.to) : span.to;
      return from === to ? [] : [{ from, to, insert: '' }];
    });
  }
}

/** The separator that splits the most of the first rows into one same number of cells. */
export function guessSeparator(text: string, name: string): string {
  const declared = declaration.exec(text)?.[1];
  if (declared) return declared;
  if (/\.tsv$/i.test(name)) return '\t';
  let best = { separator: ',', score: 0 };
  for (const separator of Object.keys(separators)) {
    const sample = new Csv(text.slice(0, 1 << 16), separator);
    const { strayQuotes, height } = sample;
    const rowsOfWidth = new Map<number, number>();
    for (let row = 0; row < height; row++) {
      const width = sample.row(row).length;
      if (width > 1) rowsOfWidth.set(width, (rowsOfWidth.get(width) ?? 0) + 1);
    }
    const alike = Math.max(0, ...rowsOfWidth.values());
    const score = alike / (1 + strayQuotes / Math.max(1, height));
    if (score > best.score) best = { separator, score };
  }
  return best.separator;
}
