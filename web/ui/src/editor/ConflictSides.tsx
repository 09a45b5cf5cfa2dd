import { diffWordsWithSpace } from 'diff';
import type { ComponentChildren } from 'preact';
import { useId, useMemo } from 'preact/hooks';
import type { Conflict, MergePart } from '../api/drafts';
import './conflict.css';
import { type Choice, isConflict } from './merge';

const contextLines = 2;
const maxShownChars = 50_000;

const linesOf = (text: string) => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

interface Located extends Conflict {
  /** In the user's text. */
  line: number;
  before: string;
  after: string;
}

export function locate(parts: MergePart[]): Located[] {
  const lines = parts.map((part) => linesOf(isConflict(part) ? part.mine : part.text));
  const plain = (index: number) => (parts[index] && !isConflict(parts[index]) ? (lines[index] ?? []) : []);
  let next = 1;
  return parts.flatMap((part, index) => {
    const line = next;
    next += lines[index]?.length ?? 0;
    if (!isConflict(part)) return [];
    const before = plain(index - 1)
      .slice(-contextLines)
      .join('');
    return {
      ...part,
      line,
      before,
      after: plain(index + 1)
        .slice(0, contextLines)
        .join(''),
    };
  });
}

interface SidesProps {
  conflict: Located;
  name: string;
  labels: Record<Choice, string>;
  choice?: Choice;
  onChoose: (choice: Choice) => void;
  /** One more option, given the name of the radio buttons. */
  children?: (group: string) => ComponentChildren;
}

/** One conflict's two sides next to each other, for the user to choose. */
export function Sides({ conflict, name, labels, choice, onChoose, children }: SidesProps) {
  const group = useId();
  const { mine, theirs, before, after, line } = conflict;
  const runs = useMemo(() => {
    const [a, b] = [mine.slice(0, maxShownChars), theirs.slice(0, maxShownChars)];
    const whole = [
      { value: a, removed: true, added: false },
      { value: b, removed: false, added: true },
    ];
    return diffWordsWithSpace(a, b, { maxEditLength: 500 }) ?? whole;
  }, [mine, theirs]);

  const option = (value: Choice) => (
    <label class="check">
      <input type="radio" name={group} required checked={choice === value} onChange={() => onChoose(value)} />{' '}
      {labels[value]}
    </label>
  );
  const side = (which: 'mine' | 'theirs') => (
    <div class={`side ${which} ${choice === which || choice === 'both' ? 'chosen' : ''}`}>
      {option(which)}
      <pre>
        <span class="muted">{before}</span>
        <span class="lines">
          {conflict[which] === '' && <em>(these lines are removed)</em>}
          {runs
            .filter((run) => !(which === 'mine' ? run.added : run.removed))
            .map(({ value, added, removed }, index) =>
              added || removed ? <mark key={index}>{value}</mark> : value,
            )}
          {conflict[which].length > maxShownChars && <em> (the rest is not shown)</em>}
        </span>
        <span class="muted">{after}</span>
      </pre>
    </div>
  );

  return (
    <fieldset class="conflict">
      <legend>
        {name}, near line {line}
      </legend>
      {side('mine')}
      {side('theirs')}
      {option('both')}
      {children?.(group)}
      {conflict.base !== '' && (
        <details>
          <summary class="muted">As it was before either change</summary>
          <pre>{conflict.base.slice(0, maxShownChars)}</pre>
        </details>
      )}
    </fieldset>
  );
}
