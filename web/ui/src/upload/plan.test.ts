import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchBytes, batchItems, bytesOf, partBytes, planCommits } from './plan';

const itemsOf = (sizes: (number | undefined)[]) =>
  sizes.map((size, i) => ({ path: String(i), file: size === undefined ? undefined : ({ size } as File) }));

test('every item is in one commit, which is a large file alone or a batch within its limits', () => {
  const size = fc.oneof(fc.nat(2 * partBytes), fc.constantFrom(undefined, 0, partBytes, partBytes + 1));
  fc.assert(
    fc.property(fc.array(size, { maxLength: 60, size: 'max' }), (sizes) => {
      const items = itemsOf(sizes);
      const commits = planCommits(items);
      expect(commits.flat().sort((a, b) => Number(a.path) - Number(b.path))).toEqual(items);
      for (const commit of commits) {
        if (commit.some((item) => bytesOf([item]) > partBytes)) expect(commit).toHaveLength(1);
        else expect(bytesOf(commit)).toBeLessThanOrEqual(batchBytes);
      }
    }),
  );
});

test('very many small files make few commits', () => {
  const commits = planCommits(itemsOf(Array<number>(2 * batchItems + 1).fill(1)));
  expect(commits.map(({ length }) => length)).toEqual([batchItems, batchItems, 1]);
});
