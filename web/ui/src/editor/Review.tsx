import { diffWordsWithSpace } from 'diff';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Conflict, MergePart } from '../api/drafts';
import { plural } from '../format';
import { type Choice, isConflict } from './merge';
import { useSaveKey } from './SaveBar';
import type { EditSession } from './session';
import type { Overlap } from './state';

const contextLines = 2;
const maxShownChars = 50_000;

const linesOf = (text: string) => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

interface Located extends Conflict {
  /** In the user's text. */
  line: number;
  before: string;
  after: string;
}

function locate(parts: MergePart[]): Located[] {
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

/** Puts each conflict's two sides next to each other, for the user to choose. */
export function Review({ session, review }: { session: EditSession; review: Overlap }) {
  const conflicts = useMemo(() => locate(review.parts), [review]);
  const [choices, setChoices] = useState<Partial<Record<number, Choice>>>({});
  const chosen = conflicts.flatMap((_, index) => choices[index] ?? []);
  const open = conflicts.length - chosen.length;
  const root = useRef<HTMLElement>(null);
  useLayoutEffect(() => root.current?.focus(), []);

  const chooseAll = (choice: Choice) =>
    setChoices(Object.fromEntries(conflicts.map((_, index) => [index, choice])));
  const finish = (save: boolean) => {
    if (open > 0) root.current?.querySelector<HTMLElement>('.conflict:not(:has(:checked)) input')?.focus();
    else void session.decide(chosen, { save });
  };
  useSaveKey(() => finish(true));

  return (
    <section class="box editor-box review fills" aria-label="Conflicts" tabIndex={-1} ref={root}>
      <div class="box-header editor-bar">
        <h2 class="grow">{plural(conflicts.length, 'conflict')} with the saved version</h2>
        {conflicts.length > 1 && (
          <>
            <button onClick={() => chooseAll('mine')}>All mine</button>
            <button onClick={() => chooseAll('theirs')}>All theirs</button>
          </>
        )}
      </div>
      <div class="editor-host conflicts">
        <p class="muted">
          Somebody saved other text in the same place. Choose what stays; all other changes are merged
          already.
        </p>
        {conflicts.map((conflict, index) => (
          <Sides
            key={index}
            conflict={conflict}
            name={`Conflict ${index + 1}`}
            choice={choices[index]}
            onChoose={(choice) => setChoices({ ...choices, [index]: choice })}
          />
        ))}
      </div>
      <div class="actions review-actions">
        <span class="grow muted" role="status">
          {open > 0 ? `${open} left to choose` : 'All chosen'}
        </span>
        <button onClick={() => session.endReview()}>Cancel</button>
        <button aria-disabled={open > 0} onClick={() => finish(false)}>
          Merge and edit
        </button>
        <button class="primary" aria-disabled={open > 0} onClick={() => finish(true)}>
          Merge and save
        </button>
      </div>
    </section>
  );
}

interface SidesProps {
  conflict: Located;
  name: string;
  choice?: Choice;
  onChoose: (choice: Choice) => void;
}

function Sides({ conflict, name, choice, onChoose }: SidesProps) {
  const { mine, theirs, before, after, line } = conflict;
  const runs = useMemo(() => {
    const [a, b] = [mine.slice(0, maxShownChars), theirs.slice(0, maxShownChars)];
    const whole = [
      { value: a, removed: true, added: false },
      { value: b, removed: false, added: true },
    ];
    return diffWordsWithSpace(a, b, { maxEditLength: 500 }) ?? whole;
  }, [mine, theirs]);

  const option = (value: Choice, label: string) => (
    <label class="check">
      <input type="radio" name={name} checked={choice === value} onChange={() => onChoose(value)} /> {label}
    </label>
  );
  const side = (which: 'mine' | 'theirs', label: string) => (
    <div class={`side ${which} ${choice === which || choice === 'both' ? 'chosen' : ''}`}>
      {option(which, label)}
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
      {side('mine', 'Keep mine')}
      {side('theirs', 'Keep theirs')}
      {option('both', 'Keep both, mine first')}
      {conflict.base !== '' && (
        <details>
          <summary class="muted">As it was before either change</summary>
          <pre>{conflict.base.slice(0, maxShownChars)}</pre>
        </details>
      )}
    </fieldset>
  );
}
