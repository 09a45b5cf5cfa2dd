import { expect, test } from 'vitest';
import { exactSize, parseCeiling } from './amounts';

test('a size that is shown is read back as it was', () => {
  for (let power = 0; power < 53; power++) {
    for (const bytes of [2 ** power, 2 ** power + 1, Math.ceil(1.5 * 2 ** power), 10 ** (power % 16)]) {
      expect(parseCeiling('Quota', exactSize(bytes), true)).toBe(bytes);
    }
  }
});

test('sizes are read as people write them, with the units of the command line', () => {
  const read = (text: string) => parseCeiling('Quota', text, true);
  expect(['', ' 12 b ', '1.5gib', '1.1 GB', '2 MiB', '3k', '0.1 bytes'].map(read)).toEqual([
    0,
    12,
    3 * 2 ** 29,
    1_100_000_000,
    2 ** 21,
    3000,
    1,
  ]);
  for (const text of ['-1', '100', '1,5 GB', 'lots', '1e3', '9 PiB'])
    expect(() => read(text)).toThrow('Quota must be');
  expect(() => parseCeiling('Requests', '1.5', false)).toThrow('a whole number');
});
