import { ApiError } from '../../api/error';

const prefixes = ['', 'K', 'M', 'G', 'T', 'P'];

/** Writes a size so that reading it back gives the same number. */
export function exactSize(bytes: number): string {
  const power = prefixes.findLastIndex((_, at) => bytes >= 1024 ** at && (bytes * 4) % 1024 ** at === 0);
  return power > 0 ? `${bytes / 1024 ** power} ${prefixes[power]}B` : `${bytes} bytes`;
}

/** Reads a ceiling as it was typed. Empty text is none, which is 0. */
export function parseCeiling(label: string, typed: string, bytes: boolean): number {
  const text = typed.trim().toUpperCase();
  if (text === '') return 0;
  const [, digits, prefix = ''] =
    (bytes ? /^(\d+(?:\.\d+)?)\s*(?:([KMGTP])I?B?|B|BYTES?)?$/ : /^(\d+)$/).exec(text) ?? [];
  const value = Math.ceil(Number(digits) * 1024 ** prefixes.indexOf(prefix));
  if (Number.isSafeInteger(value)) return value;
  const wanted = bytes ? 'a size such as 500 MB or 1.5 GB' : 'a whole number';
  throw new ApiError(400, { detail: `${label} must be ${wanted}, or empty for no ceiling.` });
}
