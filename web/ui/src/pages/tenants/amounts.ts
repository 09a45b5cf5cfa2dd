import { ApiError } from '../../api/error';

const prefixes = ['K', 'M', 'G', 'T', 'P'];

/** In rising order. They mean what they do on the command line. */
const units = prefixes.flatMap((prefix, at): [string, number][] => [
  [`${prefix}B`, 1000 ** (at + 1)],
  [`${prefix}iB`, 1024 ** (at + 1)],
]);

/** Writes a size so that reading it back gives the same number. */
export function exactSize(bytes: number): string {
  const unit = units.findLast(([, size]) => bytes >= size && (bytes * 4) % size === 0);
  return unit ? `${bytes / unit[1]} ${unit[0]}` : `${bytes} bytes`;
}

/** Reads a ceiling as it was typed. Empty text is none, which is 0. */
export function parseCeiling(label: string, typed: string, bytes: boolean): number {
  const text = typed.trim().toUpperCase();
  if (text === '' || text === '0') return 0;
  // A size needs its unit, since whoever types 100 seldom means bytes.
  const [, digits, prefix = ''] =
    (bytes ? /^(\d+(?:\.\d+)?)\s*(?:([KMGTP]I?)B?|B|BYTES?)$/ : /^(\d+)$/).exec(text) ?? [];
  const exact = Number(digits) * (units.find(([name]) => name.toUpperCase() === `${prefix}B`)?.[1] ?? 1);
  const value = exact < 1 ? Math.ceil(exact) : Math.round(exact);
  if (Number.isSafeInteger(value)) return value;
  const wanted = bytes ? 'a size such as 500 MiB or 1.5 GiB' : 'a whole number';
  throw new ApiError(400, { detail: `${label} must be ${wanted}, or empty for no ceiling.` });
}
