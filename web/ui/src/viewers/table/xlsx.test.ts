import { expect, test } from 'vitest';
import { sample } from '../../../e2e/support/sample';
import { numbers, workbook } from '../../../e2e/support/workbook';
import { readWorkbook } from './xlsx';

test('a workbook from LibreOffice gives its sheets, dates and formula results', () => {
  const [examples, schedule] = readWorkbook(sample('rates/repayments.xlsx'));
  expect([examples?.name, schedule?.name]).toEqual(['Examples', 'Schedule']);
  expect(examples?.rows[1]).toEqual(['A', '10,000.00', '36', '5.90%', '303.77', '935.59']);
  expect(schedule?.rows[1]).toEqual(['1 Feb 2027', '303.77', '49.17', '9,745.40']);
});

test.each([
  ['<c t="s"><v>0</v></c>', 'a & b\r東京'],
  ['<c t="inlineStr"><is><t xml:space="preserve"> &lt;b&gt; </t></is></c>', ' <b> '],
  ['<c t="b"><v>0</v></c>', 'FALSE'],
  ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', '#DIV/0!'],
  ['<c t="str"><f>A2</f><v>007</v></c>', '007'],
  ['<c><f>SUM(A2:A3)</f><v></v></c>', '=SUM(A2:A3)'],
  ['<c><v>0.30000000000000004</v></c>', '0.3'],
  ['<c><v>123456789012345</v></c>', '123456789012345'],
  ['<c s="1"><v>46389</v></c>', '2027-01-02'],
  ['<c t="d"><v>2027-01-02T00:00:00</v></c>', '2027-01-02'],
  ['<x:c xmlns:x="x" s="2"><x:v>1234.5</x:v></x:c>', '€ 1,234.50'],
])('%s shows as %j', (cell, shown) => {
  const book = workbook(
    { One: `<row>${cell}</row>` },
    {
      strings: '<si><r><t>a &amp; </t></r><r><t>b_x000D_東京</t></r><rPh><t>とうきょう</t></rPh></si>',
      styles: `<numFmts><numFmt numFmtId="164" formatCode="&quot;€&quot; #,##0.00"/></numFmts>
        <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
        <cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>`,
    },
  );
  expect(readWorkbook(book)[0]?.rows).toEqual([[shown]]);
});

test('dates can count from 1904, and cells keep their places', () => {
  const book = workbook(
    { One: '<row r="3"><c r="AB3" s="0"><v>44927</v></c></row><row r="9"><c r="ZZ9" s="0"/></row>' },
    { properties: '<workbookPr date1904="1"/>', styles: '<cellXfs><xf numFmtId="14"/></cellXfs>' },
  );
  const [sheet] = readWorkbook(book);
  expect([sheet?.rows.length, sheet?.width, sheet?.rows[2]?.[27]]).toEqual([3, 28, '2027-01-02']);
});

test('a huge sheet is cut, and the next one is still read', () => {
  const rows = '<row><c r="XFD1"><v>1</v></c></row>'.repeat(200);
  const [huge, small] = readWorkbook(workbook({ Huge: rows, Small: numbers([1]) }));
  expect([huge?.cut, huge?.rows.length]).toEqual([true, 62]);
  expect(small).toMatchObject({ cut: false, rows: [['1']] });
});

test('a part that would unpack to too much is refused before it is unpacked', () => {
  const book = workbook({ One: numbers([1]).repeat(1000) });
  const limits = { unpackedBytes: 10_000, cells: 10, cellsOfAnySheet: 10 };
  expect(() => readWorkbook(book, limits)).toThrow('too large');
});

test('damage is an error, never a shorter table', () => {
  const whole = sample('rates/repayments.xlsx');
  for (const damaged of [
    Buffer.from('a,b'),
    whole.subarray(0, 4000),
    workbook({ One: '<row><c><v>1</v></row>' }),
  ])
    expect(() => readWorkbook(damaged)).toThrow();
  expect(() => readWorkbook(Buffer.from('d0cf11e0a1b11ae1', 'hex'))).toThrow('password');
});
