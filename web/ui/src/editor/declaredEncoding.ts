/** XML that declares an encoding other than UTF-8 and UTF-16 is read and written in that one. */

const declaration = /^<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']/;
const western = new TextDecoder('windows-1252');
const windows = western.decode(Uint8Array.from({ length: 128 }, (_, at) => 128 + at));

export function declaredIn(text: string): string | undefined {
  const name = declaration.exec(text.slice(0, 200))?.[1];
  return name && !/^utf-?(8|16)/i.test(name) ? name : undefined;
}

/**
 * The characters of the bytes from 128 on, with U+FFFD for those that have none. It is empty for all but
 * Western encodings, because the server reads bytes as those when it merges a draft.
 */
function charactersOf(name: string): string {
  if (/^(windows-|cp)1252$/i.test(name)) return windows;
  return /^(iso[-_]?8859-1|latin1)$/i.test(name) ? '\ufffd'.repeat(32) + windows.slice(32) : '';
}

/** Returns undefined if a byte has no character. */
export function decodeDeclared(bytes: Uint8Array, name: string): string | undefined {
  const upper = charactersOf(name);
  const known = bytes.every((byte) => byte < 128 || (upper[byte - 128] ?? '\ufffd') !== '\ufffd');
  return known ? western.decode(bytes) : undefined;
}

/** If the encoding lacks a character, the file declares UTF-8 instead: a reference would be wrong in a name or CDATA. */
export function encodeDeclared(text: string, name: string): Uint8Array<ArrayBuffer> {
  const upper = charactersOf(name);
  const narrow = text.replace(/\P{ASCII}/gu, (character) =>
    upper.includes(character) && character !== '\ufffd'
      ? String.fromCharCode(128 + upper.indexOf(character))
      : '\ufffd',
  );
  if (!narrow.includes('\ufffd')) return new Uint8Array(narrow.length).map((_, at) => narrow.charCodeAt(at));
  return new TextEncoder().encode(
    text.replace(declaration, (all) => `${all.slice(0, -name.length - 1)}UTF-8${all.slice(-1)}`),
  );
}
