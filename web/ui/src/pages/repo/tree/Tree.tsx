import { useCallback, useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Place, Stat } from '../../../api/files';
import { Icon } from '../../../components/Icon';
import { Failure } from '../../../components/Notice';
import { parentOf, pathsDownTo } from '../../../paths';
import { navigate } from '../../../routing/navigation';
import { links } from '../../../routing/routes';
import { useLoad } from '../../../state/useLoad';
import { useWindow } from '../../../state/useWindow';
import { iconOf } from '../names';
import { type TreeRow, treeRows } from './rows';
import './tree.css';

interface Props {
  place: Place;
  root: Stat;
  writable: boolean;
}

/** Scrolls a row into sight, whether or not it is drawn. */
function reveal(list: HTMLElement, index: number, count: number): void {
  const pane = list.parentElement;
  if (!pane) return;
  const height = list.offsetHeight / count;
  const top = list.offsetTop + index * height;
  pane.scrollTop = Math.min(top - height, Math.max(pane.scrollTop, top + 2 * height - pane.clientHeight));
}

export function Tree({ place, root, writable }: Props) {
  const [open, setOpen] = useState<ReadonlySet<string>>(() => new Set(pathsDownTo(place.path)));
  const [active, setActive] = useState(place.path);
  useLayoutEffect(() => {
    setOpen((last) => new Set([...last, ...pathsDownTo(place.path)]));
    setActive(place.path);
  }, [place.path]);

  const { data, error, reload } = useLoad(
    useCallback(() => treeRows(place, root, open), [place, root, open]),
  );
  const rows = useMemo(() => data ?? [], [data]);
  const at = useMemo(() => rows.findIndex((row) => row.path === active), [rows, active]);
  const { ref, first, drawn, style } = useWindow(rows);
  const id = useId();

  // A change elsewhere in the tree must not scroll it back.
  const revealed = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (at < 0 || !ref.current || revealed.current === active) return;
    revealed.current = active;
    reveal(ref.current, at, rows.length);
  });

  const unfold = (path: string, wanted: boolean) =>
    setOpen(new Set(wanted ? [...open, path] : [...open].filter((other) => other !== path)));

  const enter = ({ entry, path }: TreeRow) => {
    // A file that opens takes the keyboard.
    if (entry.type === 'dir') unfold(path, true);
    else ref.current?.blur();
    navigate(links.place({ ...place, path }));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const row = rows[Math.max(at, 0)];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const isFolder = row.entry.type === 'dir';
    const isOpen = isFolder && open.has(row.path);
    const go = (index: number) =>
      setActive(rows[Math.max(0, Math.min(index, rows.length - 1))]?.path ?? active);
    const keys: Record<string, (() => void) | undefined> = {
      ArrowDown: () => go(Math.max(at, 0) + 1),
      ArrowUp: () => go(at - 1),
      PageDown: () => go(at + 20),
      PageUp: () => go(at - 20),
      Home: () => go(0),
      End: () => go(rows.length),
      ArrowRight: () => (isOpen ? go(Math.max(at, 0) + 1) : unfold(row.path, isFolder)),
      ArrowLeft: () => (isOpen ? unfold(row.path, false) : setActive(parentOf(row.path) || row.path)),
      Enter: () => enter(row),
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  };

  const onClick = (event: MouseEvent, row: TreeRow) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setActive(row.path);
    if (event.target instanceof Element && event.target.closest('.twist'))
      unfold(row.path, !open.has(row.path));
    else enter(row);
  };

  const cursor = Math.max(at, 0);
  return (
    <div class="tree" data-drop={writable ? '' : undefined}>
      <Failure error={error} retry={reload} />
      {rows.length > 0 && (
        <ul
          ref={ref}
          role="tree"
          aria-label="File tree"
          tabIndex={0}
          aria-activedescendant={drawn[cursor - first] && `${id}-${cursor}`}
          style={style}
          onKeyDown={onKeyDown}
        >
          {drawn.map((row, index) => {
            const { entry, path, level } = row;
            const isFolder = entry.type === 'dir';
            const isOpen = isFolder && open.has(path);
            return (
              <li
                key={path}
                role="none"
                data-drop={writable ? (isFolder ? path : parentOf(path)) : undefined}
              >
                <a
                  id={`${id}-${first + index}`}
                  role="treeitem"
                  href={links.place({ ...place, path })}
                  class={first + index === cursor ? 'cursor' : undefined}
                  style={{ '--level': level }}
                  tabIndex={-1}
                  title={entry.name}
                  aria-level={level}
                  aria-posinset={row.position}
                  aria-setsize={row.siblings}
                  aria-expanded={isFolder ? isOpen : undefined}
                  aria-selected={path === place.path}
                  onMouseDown={(event) => {
                    event.preventDefault();
                    ref.current?.focus({ preventScroll: true });
                  }}
                  onClick={(event) => onClick(event, row)}
                >
                  {isFolder && (
                    <span class="twist">
                      <Icon name={isOpen ? 'chevronDown' : 'chevronRight'} />
                    </span>
                  )}
                  <Icon name={isOpen ? 'dirOpen' : iconOf(entry)} />
                  <span class="line">{entry.name}</span>
                </a>
              </li>
            );
          })}
        </ul>
      )}
    </div>
  );
}
