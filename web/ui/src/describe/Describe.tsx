import { useCallback } from 'preact/hooks';
import { getNotes } from '../api/notes';
import { Loaded } from '../components/Loaded';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import type { RepoContext } from '../pages/repo/context';
import { UsedBy } from '../search/lazyUsages';
import { useLoad } from '../state/useLoad';
import { Comments } from './Comments';
import './describe.css';
import { Description } from './Description';
import { Tags } from './Tags';

/** The description, tags and comments of a file or folder, and what refers to a file. */
export function Describe({ user, repo, place, entry, writable }: RepoContext) {
  const notes = useLoad(useCallback(() => getNotes(place), [place]));
  useRepoSignals(place, (signal) => {
    // Branches share an asset's notes, even where it has another path, so the event's own path says little.
    if (isAbout(signal, 'tag', 'comment', 'description')) notes.reload();
  });

  const shared = { place, onChange: notes.reload };
  return (
    <div class="describe">
      <Loaded from={notes}>
        {(data) => (
          <>
            <Description {...shared} notes={data} writable={writable} />
            <Tags {...shared} tags={data.tags} writable={writable} />
            <Comments {...shared} comments={data.comments} user={user.name} isAdmin={repo.role === 'admin'} />
            {entry?.type === 'file' && <UsedBy place={place} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
