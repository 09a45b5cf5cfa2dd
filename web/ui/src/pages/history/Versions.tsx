import { useState } from 'preact/hooks';
import type { Commit } from '../../api/history';
import { Blank } from '../../components/Blank';
import { Loaded } from '../../components/Loaded';
import { Time } from '../../components/Time';
import { shortId } from '../../format';
import { links } from '../../routing/routes';
import type { RepoContext } from '../repo/context';
import { Changes } from './Changes';
import { askRestore } from './restore';
import { compareLink, subjectOf, useVersions } from './useVersions';

export function Versions(context: RepoContext) {
  const history = useVersions(context.place);
  const [ticked, setTicked] = useState<string[]>([]);
  const commits = history.data?.flatMap((page) => page.commits) ?? [];
  const [newer, older] = commits.filter(({ id }) => ticked.includes(id));
  const tick = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked.slice(-1), id]);

  return (
    <Loaded from={history}>
      {() =>
        commits.length === 0 ? (
          <Blank icon="history" title="Nothing has been saved here" />
        ) : (
          <>
            <div class="bar history-picker" hidden={commits.length < 2}>
              {newer && older ? (
                <a class="button primary" href={compareLink(context.place, older, newer)}>
                  Compare these two
                </a>
              ) : (
                <span class="muted">Tick {newer ? 'one more version' : 'two versions'} to compare them.</span>
              )}
            </div>
            <ol class="box" aria-label="Versions">
              {commits.map((commit, index) => (
                <Version
                  key={commit.id}
                  context={context}
                  commit={commit}
                  isLatest={index === 0}
                  ticked={ticked.includes(commit.id)}
                  onTick={() => tick(commit.id)}
                />
              ))}
            </ol>
          </>
        )
      }
    </Loaded>
  );
}

interface Props {
  context: RepoContext;
  commit: Commit;
  isLatest: boolean;
  ticked: boolean;
  onTick: () => void;
}

function Version({ context, commit, isLatest, ticked, onTick }: Props) {
  const [open, setOpen] = useState(false);
  const { place, writable } = context;
  const path = commit.path ?? place.path;
  const exists = path === '' || commit.change !== 'delete';
  const subject = subjectOf(commit);
  const body = commit.message.trim().slice(subject.length).trim();

  return (
    <li class="history-version">
      <div class="bar">
        <input
          type="checkbox"
          aria-label={`Compare ${shortId(commit.id)}`}
          checked={ticked}
          onChange={onTick}
        />
        <div class="grow">
          <a class="name" href={compareLink(place, undefined, commit)}>
            {subject || 'No message'}
          </a>
          <div class="muted small">
            <span title={commit.email}>{commit.author}</span> · <Time value={commit.time} /> ·{' '}
            <code>{shortId(commit.id)}</code>
            {path !== place.path && <> · as {path}</>}
          </div>
        </div>
        <div class="actions">
          {exists && writable && !isLatest && (
            <button onClick={() => askRestore(context, commit, path)}>Restore</button>
          )}
          {exists && (
            <a class="button" href={links.place({ ...place, path, ref: commit.id })}>
              View
            </a>
          )}
          <button aria-expanded={open} onClick={() => setOpen(!open)}>
            Changes
          </button>
        </div>
      </div>
      {open && body && <p class="name muted">{body}</p>}
      {open && <Changes place={place} to={commit.id} at={path} />}
    </li>
  );
}
