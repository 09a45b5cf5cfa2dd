/** Reads the cells of an Office Open XML workbook as the spreadsheet shows them. Formulas give their stored results. */

import { unzipSync } from 'fflate';
import { format, isDateFormat } from 'numfmt';
import { Parser } from 'saxen';
import { resolveAddress } from '../addresses';
import { maxColumns } from './table';

export interface Sheet {
  name: string;
  /** Both levels may have holes. */
  rows: (string[] | undefined)[];
  width: number;
  /** It has more rows than were read. */
  cut: boolean;
}

/** A message for the user. */
export class Refusal extends Error {}

const usualLimits = { unpackedBytes: 200 << 20, cells: 1_000_000, cellsOfAnySheet: 10_000 };
const maxRows = 1_048_576;

/** The formats that a workbook names by number alone. Those that follow the reader's country are shown as ISO dates. */
const builtInFormats: Record<string, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: 'yyyy-mm-dd',
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: 'yyyy-mm-dd h:mm',
  37: '#,##0 ;(#,##0)',
  38: '#,##0 ;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
};
const isEastAsianDate = (id: number) => (id >= 27 && id <= 36) || (id >= 50 && id <= 58);

type Attributes = Record<string, string | undefined>;

interface Visitor {
  open?: (name: string, attributes: () => Attributes) => void;
  /** `text` is what stands directly before the closing tag. Returning false ends the walk. */
  close?: (name: string, text: string) => boolean | undefined;
}

const localName = (name: string) => name.slice(name.indexOf(':') + 1);

function walk(xml: string, { open, close }: Visitor): void {
  if (xml === '') return; // a workbook need not have shared strings or styles
  const parser = new Parser();
  let text = '';
  parser.on('openTag', (name, attributes, decode) => {
    text = '';
    open?.(localName(name), () =>
      Object.fromEntries(Object.entries(attributes()).map(([key, value]) => [localName(key), decode(value)])),
    );
  });
  parser.on('text', (value, decode) => (text += decode(value)));
  parser.on('cdata', (value) => (text += value));
  parser.on('closeTag', (name) => {
    if (close?.(localName(name), text) === false) parser.stop();
    text = '';
  });
  parser.parse(xml);
}

function elements(xml: string, wanted: string): Attributes[] {
  const found: Attributes[] = [];
  walk(xml, {
    open(name, attributes) {
      if (name === wanted) found.push(attributes());
    },
  });
  return found;
}

/** Gathers the runs of a string, without the reading aids of Japanese text. */
class RichText {
  private text = '';
  private phonetic = false;

  open(name: string): void {
    if (name === 'rPh') this.phonetic = true;
  }

  close(name: string, text: string): void {
    if (name === 'rPh') this.phonetic = false;
    if (name === 't' && !this.phonetic) this.text += text;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  }
}

function sharedStrings(xml: string): string[] {
  const strings: string[] = [];
  const rich = new RichText();
  walk(xml, {
    open: (name) => rich.open(name),
    close(name, text) {
      rich.close(name, text);
      if (name === 'si') strings.push(rich.take());
      return true;
    },
  });
  return strings;
}

/** The number format of each cell style. */
function numberFormats(xml: string): string[] {
  const custom = new Map<string | undefined, string | undefined>();
  const formats: string[] = [];
  let section = '';
  walk(xml, {
    open(name, attributes) {
      if (['numFmts', 'cellStyleXfs', 'cellXfs', 'dxfs'].includes(name)) section = name;
      if (name === 'numFmt' && section === 'numFmts')
        custom.set(attributes().numFmtId, attributes().formatCode);
      if (name !== 'xf' || section !== 'cellXfs') return;
      const id = attributes().numFmtId ?? '0';
      formats.push(custom.get(id) ?? builtInFormats[isEastAsianDate(Number(id)) ? 14 : id] ?? 'General');
    },
  });
  return formats;
}

interface Book {
  strings: string[];
  formats: string[];
  from1904: boolean;
}

function shown({ t: type, s: style }: Attributes, value: string, book: Book): string {
  if (type === 's') return book.strings[Number(value)] ?? '';
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  if (type === 'd') return value.replace('T', ' ').replace(/ 00:00:00(\.0+)?Z?$/, '');
  if (type === 'str' || type === 'e' || value === '') return value;
  const pattern = book.formats[Number(style ?? 0)] ?? 'General';
  const number = Number(value);
  // A spreadsheet rounds these to fit the column, which would hide a changed digit.
  if (/^general$/i.test(pattern)) return String(Number(number.toPrecision(15)));
  const shift = book.from1904 && isDateFormat(pattern) && !pattern.includes('[h') ? 1462 : 0;
  return format(pattern, number + shift, { throws: false, invalid: value }).trim();
}

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return column - 1;
}

/** Returns the sheet and how much of `budget` it used. A gap in a row counts, since it is drawn and compared. */
function readSheet(name: string, xml: string, book: Book, budget: number): [Sheet, number] {
  const sheet: Sheet = { name, rows: [], width: 0, cut: false };
  const rich = new RichText();
  let [row, column, used] = [-1, -1, 0];
  let cell: Attributes = {};
  let value: string | undefined;
  let formula = '';
  walk(xml, {
    open(tag, attributes) {
      rich.open(tag);
      if (tag === 'row') [row, column] = [Number(attributes().r ?? row + 2) - 1, -1];
      if (tag !== 'c') return;
      cell = attributes();
      column = cell.r ? columnOf(cell.r) : column + 1;
      [value, formula] = [undefined, ''];
    },
    close(tag, text) {
      rich.close(tag, text);
      if (tag === 'v') value = text;
      if (tag === 'f') formula = `=${text}`;
      if (tag === 'row') used += sheet.rows[row]?.length ?? 0;
      if (tag !== 'c') return true;
      // A program that writes workbooks may leave its formulas for the spreadsheet to work out.
      const uncomputed = value === undefined || (value === '' && cell.t !== 'str');
      const content = rich.take() || (uncomputed ? formula : shown(cell, value ?? '', book));
      if (content === '') return true;
      if (!(row >= 0 && row < maxRows && column >= 0 && column < maxColumns)) throw new RangeError(cell.r);
      sheet.cut = used >= budget;
      if (sheet.cut) return false;
      (sheet.rows[row] ??= [])[column] = content;
      sheet.width = Math.max(sheet.width, column + 1);
      return true;
    },
  });
  return [sheet, used];
}

export function readWorkbook(bytes: Uint8Array, limits = usualLimits): Sheet[] {
  // The signature of Office's older container, which also wraps encrypted workbooks.
  if (bytes[0] === 0xd0 && bytes[1] === 0xcf)
    throw new Refusal('This workbook has a password, or is in the old .xls format.');
  let unpacked = 0;
  const part = (path = '') => {
    const [content] = Object.values(
      unzipSync(bytes, {
        filter({ name, originalSize }) {
          if (name.toLowerCase() !== path.toLowerCase()) return false;
          if ((unpacked += originalSize) > limits.unpackedBytes)
            throw new Refusal('This workbook is too large to show here.');
          return true;
        },
      }),
    );
    return new TextDecoder().decode(content);
  };
  const relations = (owner: string) =>
    elements(part(owner.replace(/[^/]*$/, '_rels/$&.rels')), 'Relationship').map(({ Id, Type, Target }) => ({
      id: Id,
      type: Type?.split('/').at(-1),
      path: resolveAddress(Target ?? '', owner)?.path,
    }));

  const mainPath = relations('').find(({ type }) => type === 'officeDocument')?.path ?? '';
  const main = part(mainPath);
  const related = relations(mainPath);
  const ofType = (wanted: string) => part(related.find(({ type }) => type === wanted)?.path);
  const book = {
    strings: sharedStrings(ofType('sharedStrings')),
    formats: numberFormats(ofType('styles')),
    from1904: ['1', 'true'].includes(elements(main, 'workbookPr')[0]?.date1904 ?? ''),
  };

  let budget = limits.cells;
  const sheets = elements(main, 'sheet').map(({ name = '', id, state = 'visible' }) => {
    const xml = part(related.find((relation) => relation.id === id)?.path);
    if (xml === '') throw new RangeError(`no sheet ${name}`);
    const title = state === 'visible' ? name : `${name} (hidden)`;
    const [sheet, used] = readSheet(title, xml, book, Math.max(budget, limits.cellsOfAnySheet));
    budget -= used;
    return sheet;
  });
  if (sheets.length === 0) throw new RangeError('no sheets');
  return sheets;
}
