/** Turns a file's bytes into text and back, so that text which was not edited gives the same bytes. */

import { declaredIn, decodeDeclared, encodeDeclared } from './declaredEncoding';

export type Encoding = 'UTF-8' | 'UTF-8 with BOM' | 'UTF-16 LE' | 'UTF-16 BE' | 'Declared encoding';

export interface Decoded {
  text: string;
  /** Absent when the encoding is unknown: the text is then a guess, and must not be saved. */
  encoding?: Encoding;
}

const marked = [
  { encoding: 'UTF-8 with BOM', label: 'utf-8', bom: [0xef, 0xbb, 0xbf] },
  { encoding: 'UTF-16 LE', label: 'utf-16le', bom: [0xff, 0xfe] },
  { encoding: 'UTF-16 BE', label: 'utf-16be', bom: [0xfe, 0xff] },
] as const;
const unmarked = { encoding: 'UTF-8', label: 'utf-8', bom: [] } as const;

const markOf = (bytes: Uint8Array) =>
  marked.find(({ bom }) => bom.every((b, i) => bytes[i] === b)) ?? unmarked;

export function decodeText(bytes: Uint8Array): Decoded {
  const plain = decodeUnicode(bytes);
  const name = markOf(bytes) === unmarked ? declaredIn(plain.text) : undefined;
  // A file that has UTF-8 in it already, whatever it declares, stays so.
  if (!name || (plain.encoding && plain.text.length < bytes.length)) return plain;
  const text = decodeDeclared(bytes, name);
  return text === undefined ? plain : { text, encoding: 'Declared encoding' };
}

function decodeUnicode(bytes: Uint8Array): Decoded {
  const { encoding, label, bom } = markOf(bytes);
  const body = bytes.subarray(bom.length);
  try {
    return { text: new TextDecoder(label, { fatal: true, ignoreBOM: true }).decode(body), encoding };
  } catch {
    // Windows-1252 has a character for every byte, so nothing shows as U+FFFD.
    return { text: new TextDecoder('windows-1252').decode(body) };
  }
}

/** Returns undefined for binary content. */
export function decode(bytes: Uint8Array): Decoded | undefined {
  const decoded = decodeText(bytes);
  return decoded.text.includes('\0') ? undefined : decoded;
}

/** Whether the first bytes of a file, cut anywhere, show that it is not text. */
export function startsAsBinary(head: Uint8Array): boolean {
  return markOf(head).label === 'utf-8' && head.includes(0);
}

/** Half of a surrogate pair, which no encoding can store, becomes U+FFFD. */
export function encode(text: string, encoding: Encoding): Uint8Array<ArrayBuffer> {
  if (encoding === 'Declared encoding') {
    const name = declaredIn(text);
    return name ? encodeDeclared(text.toWellFormed(), name) : encode(text, 'UTF-8');
  }
  const whole = (encoding === 'UTF-8' ? text : `\ufeff${text}`).toWellFormed();
  if (encoding.startsWith('UTF-8')) return new TextEncoder().encode(whole);

  const units = new DataView(new ArrayBuffer(whole.length * 2));
  for (let i = 0; i < whole.length; i++)
    units.setUint16(i * 2, whole.charCodeAt(i), encoding === 'UTF-16 LE');
  return new Uint8Array(units.buffer);
}
