import { expect, test } from 'vitest';
import { parsePatch } from './patch';

test('lines are numbered, and content that looks like a header is content', () => {
  const patch =
    '--- a/f\n+++ b/f\n@@ -4,2 +7,2 @@\n same\r\n--- gone\n+++ new\n\\ No newline at end of file\n';
  expect(parsePatch(patch)).toEqual([
    { kind: 'hunk', text: '@@ -4,2 +7,2 @@' },
    { kind: 'same', text: 'same\r', oldNumber: 4, newNumber: 7 },
    { kind: 'removed', text: '-- gone', oldNumber: 5 },
    { kind: 'added', text: '++ new', newNumber: 8 },
    { kind: 'note', text: 'No newline at end of file' },
  ]);
});
