import { useCallback, useId, useLayoutEffect, useState } from 'preact/hooks';
import { findPaths } from '../../api/browse';
import type { Place } from '../../api/files';
import { Modal } from '../../components/Dialog';
import { Icon } from '../../components/Icon';
import { Failure } from '../../components/Notice';
import { plural } from '../../format';
import { baseName, parentOf } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { iconOf } from './names';

const shown = 50;

export function GoToFile({ place, onClose }: { place: Place; onClose: () => void }) {
  const [query, setQuery] = useState('');
  const [at, setAt] = useState(0);
  const [chosen, setChosen] = useState(false);
  const id = useId();
  const { data, error, reload } = useLoad(
    useCallback(async () => ({ query, ...(await findPaths(place, query, shown)) }), [place, query]),
  );
  const paths = data?.paths ?? [];

  // Enter may come before the answer to the last letter does.
  useLayoutEffect(() => {
    if (!chosen || data?.query !== query) return;
    setChosen(false);
    const path = data.paths[at];
    if (path !== undefined) navigate(links.place({ ...place, path }));
  }, [chosen, data, query, at, place]);
  useLayoutEffect(
    () => document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: 'nearest' }),
    [id, at],
  );

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (step) setAt((at + step + paths.length) % Math.max(paths.length, 1));
    else setChosen(true);
  };

  return (
    <Modal title="Go to file" onClose={onClose} lightDismiss>
      <div class="stack">
        <input
          role="combobox"
          aria-label="File name"
          aria-expanded={paths.length > 0}
          aria-controls={id}
          aria-activedescendant={paths[at] && `${id}-${at}`}
          placeholder="Type a few letters of its name or folder"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          maxLength={200}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setAt(0);
          }}
          onKeyDown={onKeyDown}
        />
        <Failure error={error} retry={reload} />
        <div id={id} class="choices" role="listbox" aria-label="Matching files" hidden={paths.length === 0}>
          {paths.map((path, index) => (
            <a
              key={path}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === at}
              href={links.place({ ...place, path })}
              tabIndex={-1}
            >
              <Icon name={iconOf({ name: path, type: 'file' })} />
              <span class="line">
                {baseName(path)} <span class="muted small">{parentOf(path)}</span>
              </span>
            </a>
          ))}
        </div>
        <div class="bar">
          <p class="grow muted small" role="status">
            {data?.total === 0 && 'No file has such a name. Try fewer letters, or search inside the files.'}
            {data &&
              data.total > paths.length &&
              `${plural(data.total, 'file')} match. Type more to narrow them.`}
          </p>
          <button onClick={onClose}>Close</button>
        </div>
      </div>
    </Modal>
  );
}
