import { useCallback, useRef } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { unless } from '../../api/error';
import { type Place, type Stat, stat } from '../../api/files';
import { getRepo } from '../../api/repos';
import { Loaded } from '../../components/Loaded';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { links, type RepoView } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useTitle } from '../../state/useTitle';
import type { RepoContext } from './context';
import { FileView } from './FileView';
import { Folder } from './Folder';
import { History } from './History';
import { Missing } from './Missing';
import { RefNotice } from './RefNotice';
import { Toolbar } from './Toolbar';

export function RepoPage({ user, place, view }: { user: User; place: Place; view?: RepoView }) {
  useTitle([view && 'History', place.path, place.repo].filter(Boolean).join(' · '));

  const found = useLoad(
    useCallback(async () => {
      const [repo, entry] = await Promise.all([getRepo(place), unless(404, stat(place))]);
      // Of a path that is missing, only the root can say whether the ref exists and what kind it is.
      const anchor = entry ?? (await unless(404, stat({ ...place, path: '' })));
      return { repo, entry: entry ?? null, onBranch: anchor ? anchor.ref_type === 'branch' : repo.empty };
    }, [place]),
  );
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'file', 'folder', 'branch', 'repo')) found.reload();
  });

  return (
    <div class="page wide">
      <Loaded from={found}>
        {(data) => (
          <Located
            view={view}
            {...data}
            user={user}
            place={place}
            writable={data.onBranch && data.repo.role !== 'viewer'}
          />
        )}
      </Loaded>
      {found.error && !found.data && <a href={links.home}>Go to your repositories</a>}
    </div>
  );
}

function Located({ view, ...context }: RepoContext & { view?: RepoView }) {
  // An open file stays mounted whatever becomes of its path, since it may hold unsaved text.
  const openFile = useRef<Stat>(undefined);
  if (context.entry && context.entry.type !== 'dir') openFile.current = context.entry;

  const body = () => {
    if (view === 'history') return <History {...context} />;
    if (openFile.current) return <FileView {...context} file={openFile.current} />;
    if (context.entry || (context.place.path === '' && context.repo.empty)) return <Folder {...context} />;
    return <Missing {...context} />;
  };

  return (
    <>
      <Toolbar {...context} view={view} />
      <RefNotice {...context} />
      {body()}
    </>
  );
}
