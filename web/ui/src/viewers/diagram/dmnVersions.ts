import { Hindrance } from './engine';

/** dmn-js reads only DMN 1.3. Its neighbours differ in their namespaces, and in elements that it then reports. */
const model = 'https://www.omg.org/spec/DMN/20191111/MODEL/';
const layout = 'https://www.omg.org/spec/DMN/20191111/DMNDI/';
const declared =
  /(xmlns(?::[\w.-]+)?\s*=\s*["'])(https?:\/\/www\.omg\.org\/spec\/DMN\/\d{8}\/(MODEL|DMNDI)\/)/g;

/** Gives a file the namespaces of DMN 1.3, and a function that puts its own back. */
export function asVersion13(xml: string): { xml: string; restore: (edited: string) => string } {
  if (/xmlns[^=]*=\s*["']http:\/\/www\.omg\.org\/spec\/DMN\/20151101\/dmn\.xsd/.test(xml)) {
    throw new Hindrance(
      'This file is in DMN 1.1, which is too old to draw. ' +
        'Save it as DMN 1.2 or later in the tool that made it, or edit it as text.',
    );
  }
  const own: Record<string, string> = {};
  return {
    xml: xml.replace(declared, (_, start: string, namespace: string, kind: string) => {
      own[kind] = namespace;
      return start + (kind === 'MODEL' ? model : layout);
    }),
    restore: (edited) =>
      edited.replace(declared, (whole, start: string, _, kind: string) =>
        own[kind] ? start + own[kind] : whole,
      ),
  };
}
