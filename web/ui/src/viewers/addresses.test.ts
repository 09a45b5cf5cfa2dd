import { expect, test } from 'vitest';
import { resolveAddress, slug } from './addresses';

test.each([
  ['b.md', 'a #1/b.md'],
  ['../../../top.md', 'top.md'],
  ['/images/é%20x.png?raw=1', 'images/é x.png'],
  ['100%.md', 'a #1/100%.md'],
  ['./', 'a #1'],
  ['#part', 'a #1/read.md'],
  ['..%2F..%2F..%2Faccount', undefined],
  ['//example.com/a', undefined],
  ['mailto:ana@example.com', undefined],
])('%s leads to %s', (address, path) => {
  expect(resolveAddress(address, 'a #1/read.md')?.path).toBe(path);
});

test('a heading is named without its punctuation', () => {
  expect(slug('Qui peut emprunter, à 5%?')).toBe('qui-peut-emprunter-à-5');
});
