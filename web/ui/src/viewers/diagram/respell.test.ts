import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asVersion13 } from './dmnVersions';
import { respell } from './respell';

const original = `<?xml version='1.0' encoding='utf-16'?>
<!-- Approved in March -->
<a z='1' y="&#38;">
\t<!-- the first step -->
\t<b name="one"/>
\t<c><![CDATA[x > 1]]></c>
\t<d>
\t</d>
</a>`;
const written = (b = '<b name="one" />', d = '') => `<?xml version="1.0" encoding="UTF-8"?>
<a y="&amp;" z="1">
  ${b}
  <c>x &gt; 1</c>
  <d>${d}</d>
</a>
`;

test('what was not edited keeps its spelling, layout and comments', () => {
  expect(respell(original, written())).toBe(original);
  expect(respell(original, written('<b name="two" />'))).toBe(original.replace('"one"/>', '"two" />'));
  expect(respell(original, written(''))).toBe(original.replace('\n\t<b name="one"/>', ''));
  expect(respell(original, written(undefined, 'new'))).toBe(original.replace('<d>\n\t</d>', '<d>new</d>'));
});

interface Tree {
  name: string;
  content: string | Tree[];
}

const { tree } = fc.letrec<{ tree: Tree }>((tie) => ({
  tree: fc.record({
    name: fc.constantFrom('a', 'b', 'c'),
    content: fc.oneof({ maxDepth: 3 }, fc.constantFrom('x', ' y\n'), fc.array(tie('tree'), { maxLength: 3 })),
  }),
}));

const write = ({ name, content }: Tree, gap: string): string =>
  typeof content === 'string'
    ? `${gap}<${name}>${content}</${name}>`
    : `${gap}<${name}>${content.map((child) => write(child, gap)).join('')}${gap}</${name}>`;

test('the result has exactly the edited content, and every comment', () => {
  fc.assert(
    fc.property(tree, tree, (before, after) => {
      const old = write(before, '\t<!--note-->\t');
      const result = respell(old, write(after, '\n'));
      expect(result.replaceAll('<!--note-->', '').replace(/(^|>)\s+(?=<|$)/g, '$1')).toBe(write(after, ''));
      expect(result.split('<!--note-->')).toHaveLength(old.split('<!--note-->').length);
    }),
    { numRuns: 1000 },
  );
});

test('a DMN 1.2 file is read as 1.3 and written as 1.2', () => {
  const old =
    '<d xmlns:dmn="http://www.omg.org/spec/DMN/20180521/MODEL/" xmlns:i="http://www.omg.org/spec/DMN/20180521/DMNDI/"/>';
  const { xml, restore } = asVersion13(old);
  expect(xml).toBe(old.replaceAll('http:', 'https:').replaceAll('20180521', '20191111'));
  expect(restore(xml)).toBe(old);
});
