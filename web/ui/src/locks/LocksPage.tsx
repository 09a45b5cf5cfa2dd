import { useCallback, useEffect, useMemo, useState } from 'preact/hooks';
import type { User } from '../api/accounts';
import { handOver, listAllLocks, type Lock } from '../api/locks';
import { fullName, listRepos, type RepoName } from '../api/repos';
import { listTenants } from '../api/tenants';
import { Blank } from '../components/Blank';
import { Filter, passes } from '../components/Filter';
import { Loaded } from '../components/Loaded';
import { Row } from '../components/Row';
import { Page, Section } from '../components/Section';
import { Time } from '../components/Time';
import { subscribeToSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { plural } from '../format';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { learnNameIn, nameIn } from '../state/user';
import { askBreak, attempt, placeOf, release } from './actions';
import { doorOf, nameUsers } from './describe';
import './locks.css';
import { useCoveredCell } from './useCoveredCell';

/** The event connection, which all tabs share, carries 100 repositories. The others are polled. */
const maxWatched = 50;
const pollMs = 2000;
/** A poll that takes long is followed by a pause this many times as long. */
const pollRest = 10;
const rowsAtOnce = 200;

async function findRepos(user: string) {
  const tenants = (await listTenants(user)).filter(({ state }) => state === 'active');
  const repos = await Promise.all(
    tenants.slice(0, maxWatched).map(async ({ name }) =>
      (await listRepos(name)).map(({ name: repo, role }) => ({
        name: fullName({ tenant: name, repo }),
        role,
      })),
    ),
  );
  const administered = [...tenants, ...repos.flat()]
    .filter(({ role }) => role === 'admin')
    .map(({ name }) => name);
  return {
    repos: repos.flat().map(({ name }) => name),
    administered: new Set(administered),
    many: Math.max(tenants.length, repos.flat().length) > maxWatched,
  };
}

async function findLocks() {
  const began = performance.now();
  const all = await listAllLocks();
  const tookMs = performance.now() - began;
  const tenants = new Set(all.map(({ repo }) => repo.split('/')[0] ?? ''));
  await Promise.all([...tenants].map(learnNameIn));
  return { all, tookMs };
}

export function LocksPage({ user }: { user: User }) {
  const locks = useLoad(findLocks);
  const scope = useLoad(useCallback(() => findRepos(user.name), [user.name])).data;
  const cell = useCoveredCell(user);
  const { reload } = locks;

  useEffect(() => {
    const stops = (scope?.repos ?? []).slice(0, maxWatched).map((repo) =>
      subscribeToSignals(repo, (signal) => {
        if (isAbout(signal, 'lock')) reload();
      }),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }, [scope, reload]);
  useRefresh(reload, scope?.many ? Math.max(pollMs, pollRest * (locks.data?.tookMs ?? 0)) : undefined);

  return (
    <Page title="Locks">
      {cell && (
        <p class="muted">
          These are the locks in the cell <strong>{cell}</strong>. For another cell’s, switch to one of its
          tenants, or sign in there.
        </p>
      )}
      <Loaded from={locks}>
        {({ all }) =>
          all.length === 0 ? (
            <Blank icon="unlock" title="Nothing is locked">
              <p>A file shows here while somebody edits it, in the browser or in any other program.</p>
            </Blank>
          ) : (
            <LockLists all={all} administered={scope?.administered} onChange={reload} />
          )
        }
      </Loaded>
    </Page>
  );
}

interface ListsProps {
  all: (Lock & { repo: string })[];
  /** Names of tenants and of repositories. */
  administered?: Set<string>;
  onChange: () => void;
}

function LockLists({ all, administered, onChange }: ListsProps) {
  const [filter, setFilter] = useState('');
  const [count, setCount] = useState(rowsAtOnce);
  const found = useMemo(
    () => all.filter(({ repo, path, owner }) => passes(filter, `${repo}/${path}`, owner)),
    [all, filter],
  );
  return (
    <>
      <Filter label="Find a file or a person" among={all} value={filter} onInput={setFilter} />
      {found.length === 0 && <p class="muted">No lock has that in its path or its holder’s name.</p>}
      {[...Map.groupBy(found.slice(0, count), (lock) => lock.repo)].map(([name, held]) => {
        const [tenant = '', repo = ''] = name.split('/');
        const isAdmin = [name, tenant].some((place) => administered?.has(place));
        return (
          <Section key={name} title={name}>
            <ul class="box lock-list">
              {held.map((lock) => (
                <LockRow
                  key={[lock.path, lock.ref, lock.owner, lock.hold].join('\0')}
                  {...{ repo: { tenant, repo }, lock, me: nameIn(tenant), isAdmin, onChange }}
                />
              ))}
            </ul>
          </Section>
        );
      })}
      {found.length > count && (
        <button class="show-more" onClick={() => setCount(count + rowsAtOnce)}>
          Show more of {plural(found.length, 'lock')}
        </button>
      )}
    </>
  );
}

interface RowProps {
  repo: RepoName;
  lock: Lock;
  me: string;
  isAdmin: boolean;
  onChange: () => void;
}

function LockRow({ repo, lock, me, isAdmin, onChange }: RowProps) {
  const everywhere = lock.ref === '*';
  const waiting = (lock.requests ?? []).map(({ user }) => user);
  const mine = lock.owner === me;
  const address = links.place({ ...placeOf(repo, lock), ref: everywhere ? undefined : lock.ref });
  return (
    <Row
      icon="lock"
      title={<a href={address}>{lock.path}</a>}
      detail={
        <>
          Locked by <strong>{nameUsers([lock.owner], me)}</strong> <Time value={lock.since} /> through{' '}
          {doorOf(lock)}, on {everywhere ? 'every branch' : lock.ref}
          {lock.comment && ` · ${lock.comment}`}
          {waiting.length > 0 && ` · Waiting: ${nameUsers(waiting, me)}`}
        </>
      }
    >
      {mine &&
        waiting.map((user) => (
          <button
            key={user}
            onClick={() =>
              attempt(
                repo,
                'The lock was not handed over',
                handOver(placeOf(repo, lock), user).then(onChange),
              )
            }
          >
            Hand over to {user}
          </button>
        ))}
      {(mine || isAdmin) && (
        <button
          aria-label={`Release ${lock.path}`}
          onClick={() => (mine ? release : askBreak)(repo, lock, onChange)}
        >
          Release
        </button>
      )}
    </Row>
  );
}
