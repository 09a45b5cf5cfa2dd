import { strToU8, zipSync } from 'fflate';

interface Options {
  strings?: string;
  styles?: string;
  properties?: string;
}

const relation = (id: string, type: string, target: string) =>
  `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`;

/** The least that is an xlsx file, from the `row` elements of each sheet. */
export function workbook(
  sheets: Record<string, string>,
  { strings, styles, properties }: Options = {},
): Buffer {
  const names = Object.keys(sheets);
  const parts = {
    '_rels/.rels': `<Relationships>${relation('main', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook xmlns:r="r">${properties ?? ''}<sheets>${names.map((name, at) => `<sheet name="${name}" r:id="s${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${[
      strings ? relation('strings', 'sharedStrings', '/xl/strings.xml') : '',
      styles ? relation('styles', 'styles', 'styles.xml') : '',
      ...names.map((_, at) => relation(`s${at}`, 'worksheet', `sheets/${at}.xml`)),
    ].join('')}</Relationships>`,
    ...(strings && { 'xl/strings.xml': `<sst>${strings}</sst>` }),
    ...(styles && { 'xl/styles.xml': `<styleSheet>${styles}</styleSheet>` }),
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/sheets/${at}.xml`,
        `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
      ]),
    ),
  };
  const files = Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)] as const);
  return Buffer.from(zipSync(Object.fromEntries(files), { level: 1 }));
}

export const numbers = (...rows: number[][]) =>
  rows.map((cells) => `<row>${cells.map((value) => `<c><v>${value}</v></c>`).join('')}</row>`).join('');
