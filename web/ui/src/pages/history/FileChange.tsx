import type { ComponentType } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Place } from '../../api/files';
import type { FileDiff } from '../../api/history';
import { Icon } from '../../components/Icon';
import { IconButton } from '../../components/IconButton';
import { lazy } from '../../components/lazy';
import { links } from '../../routing/routes';
import { type Kind, kindOf } from '../../viewers';
import { MarginContext } from './margin';
import { SideBySide } from './SideBySide';
import { type DiffProps, sidesOf } from './sides';
import { TextDiff } from './TextDiff';

const TableDiff = lazy(async () => (await import('./TableDiff')).TableDiff);

const verbs = { create: 'added', update: 'changed', delete: 'deleted', move: 'moved' };

type Ways = Record<string, ComponentType<DiffProps>>;

/** The ways to compare each kind of file, the best first. */
const waysFor: Partial<Record<Kind, Ways>> = {
  csv: { Cells: TableDiff, Text: TextDiff },
  xlsx: { Cells: TableDiff },
  image: { Pictures: SideBySide },
  svg: { Pictures: SideBySide, Text: TextDiff },
  markdown: { Text: TextDiff, Previews: SideBySide },
  bpmn: { Diagrams: SideBySide, Text: TextDiff },
  dmn: { Diagrams: SideBySide, Text: TextDiff },
  pdf: { Documents: SideBySide },
  audio: { Players: SideBySide },
  video: { Players: SideBySide },
};

export function FileChange({ place, file, startOpen }: { place: Place; file: FileDiff; startOpen: boolean }) {
  const kind = kindOf(file.path);
  const ways = Object.entries((kind && waysFor[kind]) ?? { Text: TextDiff });
  const [sides] = useState(() => sidesOf(place, file));
  const [open, setOpen] = useState(startOpen);
  const [chosen, setChosen] = useState(0);
  const Way = ways[chosen]?.[1] ?? TextDiff;
  const margin = useContext(MarginContext);
  const differs = file.old_id !== file.new_id;

  return (
    <section class="box file-change" aria-label={file.path}>
      <div class="box-header">
        {differs && (
          <button
            class="quiet"
            aria-label="Show the changes"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Icon name={open ? 'chevronDown' : 'chevronRight'} />
          </button>
        )}
        <span class="name grow">
          {file.from && `${file.from} → `}
          <a href={links.place(place, 'history')}>{file.path}</a>{' '}
          <span class="badge">{file.from && differs ? 'moved and changed' : verbs[file.change]}</span>
        </span>
        {sides.map(
          (side, at) =>
            side && (
              <a key={at} class="small" href={links.place(side)}>
                {at === 0 ? 'Before' : 'After'}
              </a>
            ),
        )}
        {differs &&
          open &&
          ways.length > 1 &&
          ways.map(([label], at) => (
            <button key={label} aria-pressed={at === chosen} onClick={() => setChosen(at)}>
              {label}
            </button>
          ))}
        {margin && (
          <IconButton
            icon="comment"
            label="Comment on this file"
            onClick={() => margin.write({ path: file.path })}
          />
        )}
      </div>
      {margin?.at({ path: file.path })}
      {!(differs && open && Way === TextDiff) && margin?.rest(file.path)}
      {differs && open && (
        <div class="file-change-body">
          <Way file={file} sides={sides} />
        </div>
      )}
    </section>
  );
}
