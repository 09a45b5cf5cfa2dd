import { useCallback, useState } from 'preact/hooks';
import { listBranches } from '../../api/repos';
import { Blank } from '../../components/Blank';
import { Loaded } from '../../components/Loaded';
import { shortId } from '../../format';
import { correctAddress } from '../../routing/navigation';
import { useLoad } from '../../state/useLoad';
import type { RepoContext } from '../repo/context';
import { Changes } from './Changes';
import { compareLink, type Side, subjectOf, useVersions } from './useVersions';

type Choice = Side & { label: string };

const branchesAtFirst = 200;

const moment = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

/** Two versions, which the address names. Without them, what the latest one changed. */
export function Compare({ place, params }: RepoContext) {
  const { tenant, repo } = place;
  const history = useVersions(place);
  const branches = useLoad(useCallback(() => listBranches({ tenant, repo }), [tenant, repo])).data ?? [];
  const [listed, setListed] = useState(branchesAtFirst);
  const commits = history.data?.flatMap((page) => page.commits) ?? [];
  const choices: Record<string, Choice[]> = {
    Versions: commits.map((commit) => ({
      ...commit,
      label: `${moment.format(new Date(commit.time))} · ${commit.author} · ${subjectOf(commit).slice(0, 80)}`,
    })),
    Branches: branches.slice(0, listed).map(({ name }) => ({ id: name, label: name })),
  };

  const older = params.from ? { id: params.from, path: params.was ?? place.path } : undefined;
  const newer = params.to ? { id: params.to, path: params.at ?? place.path } : commits[0];
  if (!newer) {
    return (
      <Loaded from={history}>{() => <Blank icon="history" title="Nothing has been saved here" />}</Loaded>
    );
  }
  const allBranches = branches.length > listed ? () => setListed(Infinity) : undefined;
  const pickers = { choices, more: history.more, allBranches };
  const show = (from: Side | undefined, to: Side = newer) => correctAddress(compareLink(place, from, to));

  return (
    <>
      <div class="pair">
        <Picker
          {...pickers}
          label="From"
          side={older}
          none="The version before"
          onPick={(side) => show(side)}
        />
        <Picker {...pickers} label="To" side={newer} onPick={(side) => show(older, side)} />
      </div>
      <Changes
        key={[older?.id, newer.id].join()}
        place={place}
        from={older?.id}
        to={newer.id}
        was={older?.path}
        at={newer.path ?? place.path}
      />
    </>
  );
}

interface PickerProps {
  label: string;
  choices: Record<string, Choice[]>;
  more?: () => void;
  allBranches?: () => void;
  side?: Side;
  /** What it means to choose nothing, if that is allowed. */
  none?: string;
  onPick: (side?: Side) => void;
}

/** No branch can have these names. */
const earlier = '..';
const others = '...';

function Picker({ label, choices, more, allBranches, side, none, onPick }: PickerProps) {
  const find = (wanted: string) =>
    Object.values(choices)
      .flat()
      .find(({ id }) => id === wanted);
  const id = `compare-${label}`;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={side?.id ?? ''}
        onChange={({ currentTarget: { value } }) => {
          if (value === earlier) more?.();
          else if (value === others) allBranches?.();
          else onPick(find(value));
        }}
      >
        {none && <option value="">{none}</option>}
        {side && !find(side.id) && (
          <option value={side.id}>{side.id.length === 40 ? shortId(side.id) : side.id}</option>
        )}
        {Object.entries(choices).map(([group, members]) => (
          <optgroup key={group} label={group}>
            {members.map((choice) => (
              <option key={choice.id} value={choice.id}>
                {choice.label}
              </option>
            ))}
          </optgroup>
        ))}
        {more && <option value={earlier}>List earlier versions…</option>}
        {allBranches && <option value={others}>List all branches…</option>}
      </select>
    </div>
  );
}
