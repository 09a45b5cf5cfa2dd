import { useMemo, useRef, useState } from 'preact/hooks';
import type { Entry } from '../../../api/files';
import type { Tag } from '../../../api/notes';
import { plural } from '../../../format';
import { locksByEntry } from '../../../locks/describe';
import { useLocks } from '../../../locks/useLocks';
import { childOf } from '../../../paths';
import { useWindow } from '../../../state/useWindow';
import type { RepoContext } from '../context';
import { EntryRow } from './EntryRow';
import { SelectionActions } from './SelectionActions';
import { useLatest } from './useLatest';

interface Props {
  context: RepoContext;
  all: Entry[];
  /** Those that pass the filter. Only they can be selected. */
  entries: Entry[];
  tags?: Tag[];
}

function tagsByPath(tags: Tag[] = []): Map<string, string[]> {
  const byPath = new Map<string, string[]>();
  for (const { name, paths } of tags)
    for (const path of paths) byPath.set(path, [...(byPath.get(path) ?? []), name]);
  return byPath;
}

function countOf(entries: Entry[]): string {
  const folders = entries.filter(({ type }) => type === 'dir').length;
  const files = entries.length - folders;
  return [folders && plural(folders, 'folder'), files && plural(files, 'file')].filter(Boolean).join(', ');
}

export function Listing({ context, all, entries, tags }: Props) {
  const { repo, place, entry: folder, onBranch } = context;
  const locks = useLocks(place, place.ref ?? repo.default_branch);
  const locksOf = useMemo(() => locksByEntry(locks, place.path), [locks, place.path]);
  const latest = useLatest(place, folder?.id);
  const tagsOf = useMemo(() => tagsByPath(tags), [tags]);
  const count = useMemo(() => countOf(entries), [entries]);
  const { ref, first, drawn, style } = useWindow(entries);

  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const selected = useMemo(() => entries.filter(({ name }) => ticked.has(name)), [entries, ticked]);
  const anchor = useRef<string>(undefined);
  const tick = (index: number, on: boolean, extend: boolean) => {
    const last = extend ? entries.findIndex(({ name }) => name === anchor.current) : -1;
    const from = last < 0 ? index : last;
    const next = new Set(ticked);
    for (const { name } of entries.slice(Math.min(from, index), Math.max(from, index) + 1))
      next[on ? 'add' : 'delete'](name);
    anchor.current = entries[index]?.name;
    setTicked(next);
  };
  const clear = () => setTicked(new Set());

  return (
    <div class="box listing">
      <div class="box-header">
        <label class="tick">
          <input
            type="checkbox"
            aria-label="Select all"
            checked={selected.length > 0 && selected.length === entries.length}
            indeterminate={selected.length > 0 && selected.length < entries.length}
            onChange={() => setTicked(new Set(selected.length > 0 ? [] : entries.map(({ name }) => name)))}
          />
        </label>
        <span class="grow muted" aria-live="polite">
          {selected.length > 0 ? (
            <>
              {selected.length.toLocaleString('en')}
              <span class="wide-only"> selected</span>
            </>
          ) : (
            count || 'No name here matches. Change the filter, or use Go to file.'
          )}
        </span>
        {selected.length > 0 && (
          <SelectionActions
            context={context}
            selected={selected}
            isAll={selected.length === all.length}
            onDone={clear}
          />
        )}
      </div>
      <ul aria-label="Files" ref={ref} style={style}>
        {drawn.map((entry, index) => (
          <EntryRow
            key={entry.name}
            context={context}
            entry={entry}
            position={first + index + 1}
            of={entries.length}
            locks={onBranch ? locksOf(entry.name) : []}
            tags={tagsOf.get(childOf(place.path, entry.name))}
            latest={latest}
            ticked={ticked.has(entry.name)}
            onTick={(on, extend) => tick(first + index, on, extend)}
          />
        ))}
      </ul>
    </div>
  );
}
