import { downloadUrl, type Place } from '../../api/files';
import { IconLink } from '../../components/IconButton';
import { Menu } from '../../components/Menu';
import { askDiscard } from '../../editor/discard';
import type { OpenDocument } from '../../editor/documents';
import { parentOf } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import type { RepoContext } from '../repo/context';
import { askCopy, askDelete, askRename } from '../repo/fileActions';
import { askNewVersion, lockAndDownload, officeAppFor, openInOffice } from './transfers';

interface Props extends RepoContext {
  at: Required<Place>;
  open?: OpenDocument;
  onMove: (path: string) => void;
}

export function FileActions({ repo, place, at, entry, writable, open, onMove }: Props) {
  const file = entry?.type === 'file' ? entry : undefined;
  const office = writable && file && officeAppFor(place.path);
  const dirty = open?.session.state.value.dirty;
  const goUp = () => navigate(links.place({ ...place, path: parentOf(place.path) }));

  return (
    <div class="file-actions">
      {office && <button onClick={() => openInOffice(at, office)}>Open in Office</button>}
      {!repo.empty && <IconLink icon="history" href={links.place(place, 'history')} label="History" />}
      {file && <IconLink icon="download" href={downloadUrl(place)} download label="Download" />}
      {writable && (entry ?? dirty) && (
        <Menu label="More actions">
          {file && (
            <>
              <button onClick={() => lockAndDownload(at)}>Lock and download</button>
              <button onClick={() => askNewVersion(at, file)}>Upload new version</button>
            </>
          )}
          {dirty && (
            <button onClick={() => askDiscard(at.path, () => open.session.discard())}>
              Discard my changes
            </button>
          )}
          {!dirty && open?.session.state.value.holding && (
            <button onClick={() => void open.session.lock.release()}>Release the lock</button>
          )}
          {entry && (
            <>
              {file && <hr />}
              <button onClick={() => askRename(place, onMove)}>Rename or move</button>
              <button onClick={() => askCopy(place)}>Make a copy</button>
              <button onClick={() => askDelete(place, entry, goUp)}>Delete</button>
            </>
          )}
        </Menu>
      )}
    </div>
  );
}
