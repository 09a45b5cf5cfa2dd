import { useCallback, useState } from 'preact/hooks';
import { commit as makeCommit } from '../../api/files';
import { type Commit, listHistory } from '../../api/history';
import { Blank } from '../../components/Blank';
import { ask } from '../../components/Dialog';
import { Loaded } from '../../components/Loaded';
import { Time } from '../../components/Time';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { shortId } from '../../format';
import { baseName } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { usePages } from '../../state/usePages';
import { Changes } from './Changes';
import type { RepoContext } from '../repo/context';

export function HistoryPage(context: RepoContext & { view: string }) {
  const { place } = context;
  const history = usePages(useCallback((cursor?: string) => listHistory(place, cursor), [place]));
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'file', 'folder', 'branch')) history.reload();
  });

  return (
    <Loaded from={history}>
      {(pages) =>
        pages[0]?.commits.length ? (
          <ol class="box" aria-label="History">
            {pages
              .flatMap((page) => page.commits)
              .map((commit, index) => (
                <Version key={commit.id} context={context} commit={commit} isLatest={index === 0} />
              ))}
          </ol>
        ) : (
          <Blank icon="history" title="Nothing has been saved here" />
        )
      }
    </Loaded>
  );
}

function askRestore({ place, entry }: RepoContext, commit: Commit, from: string): void {
  const { path } = place;
  ask({
    title: `Restore ${baseName(path)}?`,
    submit: 'Restore',
    body: (
      <p>
        It goes back to how {commit.author} left it <Time value={commit.time} />. Later versions stay in the
        history.
      </p>
    ),
    async action() {
      const change = { op: 'restore', path, from, commit: commit.id, if_match: entry?.id } as const;
      await makeCommit(place, `Restore ${path} to ${shortId(commit.id)}`, change);
      navigate(links.place(place));
    },
  });
}

function Version({ context, commit, isLatest }: { context: RepoContext; commit: Commit; isLatest: boolean }) {
  const [open, setOpen] = useState(false);
  const { place, writable } = context;
  const path = commit.path ?? place.path;
  const exists = path === '' || commit.change !== 'delete';
  const [subject, ...rest] = commit.message.trim().split('\n');
  const body = rest.join('\n').trim();

  return (
    <li class="version">
      <div class="bar">
        <div class="grow">
          <strong class="name">{subject}</strong>
          <div class="muted small">
            <span title={commit.email}>{commit.author}</span> · <Time value={commit.time} /> ·{' '}
            <code>{shortId(commit.id)}</code>
            {path !== place.path && <> · as {path}</>}
          </div>
        </div>
        <div class="actions">
          {exists && writable && path !== '' && !isLatest && (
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
      {open && <Changes place={place} path={path} commit={commit.id} />}
    </li>
  );
}
