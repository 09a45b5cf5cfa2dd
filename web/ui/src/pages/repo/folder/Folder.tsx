import { useCallback, useMemo, useState } from 'preact/hooks';
import { Blank } from '../../../components/Blank';
import { Filter, passes } from '../../../components/Filter';
import { Loaded } from '../../../components/Loaded';
import { useTags } from '../../../describe/useTags';
import { DraftList } from '../../../locks/DraftList';
import { useLoad } from '../../../state/useLoad';
import type { RepoContext } from '../context';
import { listFolder } from '../listings';
import './folder.css';
import { FolderActions } from './FolderActions';
import { Listing } from './Listing';
import { Readme } from './Readme';
import { Tagged } from './Tagged';

export function Folder(context: RepoContext) {
  const { repo, place, params, entry, onBranch, writable } = context;
  const [filter, setFilter] = useState('');
  const tags = useTags(place, onBranch && !!entry);
  const listing = useLoad(
    useCallback(async () => (entry ? listFolder(place, entry.commit, entry.id) : []), [place, entry]),
  );
  const matching = useMemo(
    () => listing.data?.filter(({ name }) => passes(filter, name)),
    [listing.data, filter],
  );

  if (params.tag) return <Tagged place={place} name={params.tag} tags={tags} />;
  return (
    <div class="folder" data-drop={writable ? place.path : undefined}>
      {place.path === '' && <DraftList repo={place} />}
      <div class="bar">
        <div class="grow">
          <Filter label="Filter by name" among={listing.data} value={filter} onInput={setFilter} />
        </div>
        <FolderActions {...context} />
      </div>
      <Loaded from={listing}>
        {(entries) =>
          entries.length > 0 ? (
            <>
              <Listing context={context} all={entries} entries={matching ?? []} tags={tags.data} />
              <Readme folder={place} entries={entries} />
            </>
          ) : (
            <Blank icon="dir" title={`This ${repo.empty ? 'repository' : 'folder'} is empty`}>
              {writable && <p>Drop files, folders or a ZIP here, or create a file.</p>}
            </Blank>
          )
        }
      </Loaded>
    </div>
  );
}
