import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderAfterMove, nameOfCopy, problemWithPath } from './names';

test.each([
  ['a.txt', [], 'a copy.txt'],
  ['a.txt', ['a copy.txt', 'a copy 2.txt'], 'a copy 3.txt'],
  ['.gitattributes', [], '.gitattributes copy'],
])('a copy of %s beside %j is %s', (name, taken, copy) => {
  expect(nameOfCopy(name, new Set(taken))).toBe(copy);
});

test('the move of any file in a folder tells where the folder went', () => {
  const path = fc
    .array(fc.constantFrom('a', 'ab', 'b'), { minLength: 1, maxLength: 3 })
    .map((p) => p.join('/'));
  fc.assert(
    fc.property(path, path, path, (from, to, file) => {
      expect(folderAfterMove(from, `${from}/${file}`, `${to}/${file}`)).toBe(to);
      expect(folderAfterMove(from, `${from}x/${file}`, `${to}/${file}`)).toBeUndefined();
    }),
  );
});

test.each(['', 'a//b', '../a', 'a/.GIT', 'a\\b', 'a\tb', 'é'.repeat(128)])(
  'the path %j is refused',
  (path) => {
    expect(problemWithPath(path)).toBeDefined();
  },
);

test.each(['a/b.txt', '.gitignore', 'dir /a', '50% #1', '期日'])('the path %j is taken', (path) => {
  expect(problemWithPath(path)).toBeUndefined();
});
