import { useRef } from 'preact/hooks';
import type { Stat } from '../../api/files';
import { lazy } from '../../components/lazy';
import { DraftList } from '../../locks/DraftList';
import { FilePage } from '../file/FilePage';
import type { RepoContext } from './context';
import { Folder } from './folder/Folder';
import { Missing } from './Missing';

const RepoAccess = lazy(async () => (await import('../../access/RepoAccess')).RepoAccess);
const Activity = lazy(async () => (await import('../../activity/Activity')).Activity);
const HistoryPage = lazy(async () => (await import('../history/HistoryPage')).HistoryPage);
const Requests = lazy(async () => (await import('../../requests/Requests')).Requests);
const Protections = lazy(async () => (await import('../../workflow/Protections')).Protections);
const Releases = lazy(async () => (await import('../../workflow/Releases')).Releases);

/** Picks the view of a place. */
export function Body(context: RepoContext) {
  const { repo, place, view, entry } = context;
  // An open file stays mounted whatever becomes of its path, since it may hold unsaved text.
  const openFile = useRef<Stat>(undefined);
  if (entry && entry.type !== 'dir') openFile.current = entry;
  const isNew = useRef(view === 'new' && !entry && place.path !== '' && context.onBranch).current;

  if (view === 'access') return <RepoAccess {...context} />;
  if (view === 'activity') return <Activity {...context} />;
  if (view === 'protections') return <Protections {...context} />;
  if (view === 'releases') return <Releases {...context} />;
  if (view === 'requests') return <Requests {...context} />;
  if (view === 'history' || view === 'compare' || view === 'deleted')
    return <HistoryPage {...context} view={view} />;
  if (openFile.current ?? isNew) return <FilePage {...context} file={openFile.current} />;
  if (entry || (place.path === '' && repo.empty)) return <Folder {...context} />;
  // The user's text of a file that was moved or deleted is among their drafts.
  return (
    <>
      <Missing {...context} />
      <DraftList repo={place} />
    </>
  );
}
