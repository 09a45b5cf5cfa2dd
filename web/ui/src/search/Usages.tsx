import { useCallback, useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Place } from '../api/files';
import { mostUsages, type Usage } from '../api/search';
import { Icon } from '../components/Icon';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { nameSome, plural } from '../format';
import { baseName, parentOf } from '../paths';
import { findUsages } from './findUsages';
import { Lines, linkTo } from './Lines';
import './usages.css';
import { useAnswer } from './useAnswer';

const fewUsages = 5;
/** In a busy repository, the list is fetched no more often than this. */
const settleMs = 2000;

function useUsages(folder: Place, names: string[]) {
  const [limit, setLimit] = useState(fewUsages);
  const answer = useAnswer(
    useCallback((signal: AbortSignal) => findUsages(folder, names, limit, signal), [folder, names, limit]),
  );
  const hasMore = limit < Math.min(answer.data?.total ?? 0, mostUsages);
  const more = hasMore ? () => setLimit(Math.min(limit * 5, mostUsages)) : undefined;
  return { ...answer, more, subject: names.length > 1 ? 'them' : 'it' };
}

type State = ReturnType<typeof useUsages>;

function summaryOf({ data, error, subject }: State): string {
  if (!data)
    return error
      ? `Cairn could not check what refers to ${subject}.`
      : `Looking for files that refer to ${subject}…`;
  const { total } = data;
  const behind = data.behind ?? data.cut;
  if (total === 0)
    return behind
      ? `No reference to ${subject} so far, but not all files are checked yet.`
      : `No reference to ${subject} was found in this repository.`;
  return `${plural(total, 'file')} ${total === 1 ? 'refers' : 'refer'} to ${subject}.${behind ? ' There may be more.' : ''}`;
}

function how({ targets }: Usage): string {
  const ways = targets.map(({ by, text }) => `the ${by} ${text}`);
  return `Has ${nameSome([...new Set(ways)], 2)}`;
}

function List({ state, target }: { state: State; target?: string }) {
  const { data, error, more, reload } = state;
  return (
    <>
      <p class={data?.total ? 'usages-found' : 'muted'} aria-live="polite">
        {target && !!data?.total && <Icon name="alert" />}
        {summaryOf(state)}
      </p>
      {!!data?.total && (
        <ul class="box usages" aria-label="Usages">
          {data.usages.map((usage) => (
            <li key={usage.path}>
              <a class="name" href={linkTo(usage, usage.lines[0])} target={target}>
                {usage.path}
              </a>
              <p class="muted small">{how(usage)}</p>
              <Lines found={{ ...usage, lines: usage.lines.slice(0, 1) }} target={target} />
            </li>
          ))}
        </ul>
      )}
      {(error ?? more) && (
        <button type="button" class="show-more" onClick={error ? reload : more}>
          {error ? 'Check again' : 'Show more'}
        </button>
      )}
    </>
  );
}

/** For a dialog that moves or deletes entries of a folder. Its links open a new tab, so the dialog stays. */
export function UsagesWarning({ folder, names }: { folder: Place; names: string[] }) {
  return <List state={useUsages(folder, names)} target="_blank" />;
}

/** For a file's details. It follows changes to the repository. */
export function UsedBy({ place }: { place: Place }) {
  const folder = useMemo(() => ({ ...place, path: parentOf(place.path) }), [place]);
  const names = useMemo(() => [baseName(place.path)], [place]);
  const state = useUsages(folder, names);

  const due = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(due.current), []);
  useRepoSignals(place, (signal) => {
    if (!isAbout(signal, 'file', 'folder', 'branch')) return;
    due.current ??= setTimeout(() => {
      due.current = undefined;
      state.reload();
    }, settleMs);
  });

  return (
    <section aria-label="Used by">
      <h3>Used by</h3>
      <List state={state} />
    </section>
  );
}
