import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../format';
import { locate, Sides } from './ConflictSides';
import type { Choice } from './merge';
import { useSaveKey } from './SaveBar';
import type { EditSession } from './session';
import type { Overlap } from './state';

const labels = { mine: 'Keep mine', theirs: 'Keep theirs', both: 'Keep both, mine first' };

/** Has the user decide each place where their text and the saved one overlap. */
export function Review({
  session,
  review,
  saves,
}: {
  session: EditSession;
  review: Overlap;
  saves: boolean;
}) {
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
  useSaveKey(() => finish(saves));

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
            labels={labels}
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
        {saves && (
          <button class="primary" aria-disabled={open > 0} onClick={() => finish(true)}>
            Merge and save
          </button>
        )}
      </div>
    </section>
  );
}
