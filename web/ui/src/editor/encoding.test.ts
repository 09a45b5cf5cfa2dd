import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, startsAsBinary } from './encoding';

const encodings = ['UTF-8', 'UTF-8 with BOM', 'UTF-16 LE', 'UTF-16 BE'] as const;

test('any bytes are binary, read-only without U+FFFD, or come back unchanged', () => {
  const bom = fc.constantFrom<number[]>([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const byte = fc.oneof(fc.integer({ min: 1, max: 127 }), fc.integer({ min: 0, max: 255 }));
  fc.assert(
    fc.property(bom, fc.array(byte, { maxLength: 8 }), (start, rest) => {
      const bytes = Uint8Array.from([...start, ...rest]);
      const decoded = decode(bytes);
      if (!decoded) expect(bytes).toContain(0);
      else if (decoded.encoding) expect(encode(decoded.text, decoded.encoding)).toEqual(bytes);
      else expect(decoded.text).not.toContain('\ufffd');
    }),
  );
});

test('any text comes back in the encoding that it was stored in', () => {
  const text = fc.string({ unit: 'binary' }).filter((s) => !s.includes('\0') && !s.startsWith('\ufeff'));
  fc.assert(
    fc.property(text, fc.constantFrom(...encodings), (text, encoding) => {
      expect(decode(encode(text, encoding))).toEqual({ text, encoding });
    }),
  );
});

test('a second BOM is text', () => {
  expect(decode(Buffer.from('\ufeff\ufeffa'))).toEqual({ text: '\ufeffa', encoding: 'UTF-8 with BOM' });
});

test('Latin-1 is shown but has no encoding to save in', () => {
  expect(decode(Uint8Array.of(0x61, 0xe9, 0x0a))).toEqual({ text: 'aé\n' });
});

test.each([512, 1024, 8192])('a two-byte character across offset %i is text', (offset) => {
  expect(decode(Buffer.from(`${'a'.repeat(offset - 1)}é`))?.encoding).toBe('UTF-8');
});

test.each(encodings)('half a surrogate pair cannot spoil a draft in %s', (encoding) => {
  expect(decode(encode('a\ud83d', encoding))).toEqual({ text: 'a\ufffd', encoding });
});

test('a cut sample is judged by NUL bytes, which UTF-16 may have', () => {
  expect(startsAsBinary(Uint8Array.of(0x50, 0x4b, 3, 4, 0))).toBe(true);
  expect(startsAsBinary(Buffer.from('aé').subarray(0, 2))).toBe(false);
  expect(startsAsBinary(encode('a😀', 'UTF-16 LE').subarray(0, 6))).toBe(false);
});

const xml = (name: string, body: string) => `<?xml version="1.0" encoding="${name}"?><a>${body}</a>`;

test.each([
  ['ISO-8859-1', 'é', '\xe9'],
  ['windows-1252', 'é', '\xe9'],
  ['Shift_JIS', 'a', 'a'],
  ['UTF-8', 'é', '\xc3\xa9'],
])('what is typed into XML that declares %s is stored in that', (name, typed, stored) => {
  const { encoding = 'UTF-16 LE' } = decode(Buffer.from(xml(name, 'plain'))) ?? {};
  const bytes = Uint8Array.from(Buffer.from(xml(name, stored), 'latin1'));
  expect(encode(xml(name, typed), encoding)).toEqual(bytes);
  const again = decode(bytes);
  expect(again?.encoding).toBe(encoding);
  expect(encode(again?.text ?? '', encoding)).toEqual(bytes);
});

test.each([
  ['ISO-8859-1', '<![CDATA[é€😀]]>'],
  ['windows-1251', '<я/>'],
  ['US-ASCII', 'é'],
  ['unheard-of', 'é'],
])('XML that declares %s becomes UTF-8 for a character that it lacks', (name, typed) => {
  expect(Buffer.from(encode(xml(name, typed), 'Declared encoding')).toString()).toBe(xml('UTF-8', typed));
});

test('a declaration that is changed takes the bytes along, and a wrong one is left alone', () => {
  expect(decode(encode(xml('UTF-8', 'é'), 'Declared encoding'))?.encoding).toBe('UTF-8');
  const text = xml('ISO-8859-1', 'é');
  expect(decode(Buffer.from(text))).toEqual({ text, encoding: 'UTF-8' });
});
