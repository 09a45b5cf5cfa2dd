import { StreamLanguage } from '@codemirror/language';
import { type Rule, simpleMode } from '@codemirror/legacy-modes/mode/simple-mode';

const words = (list: string) => new RegExp(`(?:${list.trim().split(/\s+/).join('|')})(?![\\w$])`);

const attributes = words(`
  salience no-loop lock-on-active agenda-group activation-group ruleflow-group auto-focus date-effective
  date-expires dialect duration enabled timer calendars`);

const keywords = words(`
  package unit import global function declare query rule when then end extends trait enum template attributes
  and or not exists forall eval from collect accumulate acc groupby init action reverse result entry-point over
  window in matches contains excludes memberOf soundslike str after before coincides during finishes finishedby
  includes meets metby overlaps overlappedby starts startedby insert insertLogical update modify delete retract
  if else for while do break continue return switch case default try catch finally throw new this instanceof
  static final var`);

/** A string that is not closed ends with its line, so one stray quote does not colour the rest of the file. */
const start: Rule[] = [
  { regex: /\/\/.*/, token: 'comment' },
  { regex: /\/\*/, token: 'comment', next: 'comment' },
  { regex: /"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'?/, token: 'string' },
  { regex: /@\w+/, token: 'meta' },
  { regex: /\$[\p{L}\d_]+/u, token: 'labelName' },
  { regex: attributes, token: 'propertyName' },
  { regex: keywords, token: 'keyword' },
  { regex: words('true false null'), token: 'atom' },
  { regex: words('boolean byte char double float int long short void'), token: 'typeName' },
  { regex: /\d[\w.]*/, token: 'number' },
  { regex: /\p{Lu}[\p{L}\d_]*/u, token: 'typeName' },
  { regex: /[\p{L}_][\p{L}\d_]*/u, token: 'variableName' },
];

const comment: Rule[] = [
  { regex: /.*?\*\//, token: 'comment', next: 'start' },
  { regex: /.+/, token: 'comment' },
];

/** The Drools Rule Language. */
export const drl = StreamLanguage.define(
  simpleMode({
    start,
    comment,
    languageData: { name: 'drl', commentTokens: { line: '//', block: { open: '/*', close: '*/' } } },
  }),
);
