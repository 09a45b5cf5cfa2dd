import { useRef } from 'preact/hooks';
import type { Stat } from '../../api/files';
import { FilePage } from '../file/FilePage';
import type { RepoContext } from './context';
import { Folder } from './Folder';
import { History } from './History';
import { Missing } from './Missing';

/** Picks the view of a place. */
export function Body(context: RepoContext) {
  const { repo, place, view, entry } = context;
  // An open file stays mounted whatever becomes of its path, since it may hold unsaved text.
  const openFile = useRef<Stat>(undefined);
  if (entry && entry.type !== 'dir') openFile.current = entry;

  if (view === 'history') return <History {...context} />;
  if (openFile.current) return <FilePage {...context} file={openFile.current} />;
  if (entry || (place.path === '' && repo.empty)) return <Folder {...context} />;
  return <Missing {...context} />;
}
