import { LanguageDescription, LanguageSupport } from '@codemirror/language';
import { languages } from '@codemirror/language-data';

const drl = LanguageDescription.of({
  name: 'DRL',
  extensions: ['drl', 'rdrl', 'dslr', 'rdslr'],
  load: async () => new LanguageSupport((await import('./drl')).drl),
});

const xmlByAnotherName = /\.(bpmn2?|dmn|pmml|scesim|gdst|wsdl|xslt)$/i;

export function languageOf(fileName: string): LanguageDescription | null {
  const name = fileName.replace(xmlByAnotherName, '.xml');
  const all = [drl, ...languages];
  return (
    LanguageDescription.matchFilename(all, name) ?? LanguageDescription.matchFilename(all, name.toLowerCase())
  );
}
