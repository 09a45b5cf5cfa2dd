import { archiveUrl } from '../../../api/browse';
import { Icon } from '../../../components/Icon';
import { Menu } from '../../../components/Menu';
import { parentOf } from '../../../paths';
import { navigate } from '../../../routing/navigation';
import { links } from '../../../routing/routes';
import { pickAndUpload } from '../../../upload/start';
import { showConnect } from '../Connect';
import type { RepoContext } from '../context';
import { askCopy, askDelete, askNewFile, askNewFolder, askRename } from '../fileActions';

export function FolderActions(context: RepoContext) {
  const { place, entry, writable } = context;
  const goTo = (path: string) => navigate(links.place({ ...place, path }), { replace: true });

  return (
    <div class="actions">
      {place.path === '' && (
        <button
          class="wide-only"
          aria-label="Clone or connect"
          title="Clone or connect"
          onClick={() => showConnect(context)}
        >
          <Icon name="code" /> Connect
        </button>
      )}
      {entry && (
        <a class="button wide-only" href={links.place(place, 'history')}>
          <Icon name="history" /> History
        </a>
      )}
      {writable && (
        <>
          <Menu label="Upload" text="Upload" icon="upload">
            <button onClick={() => pickAndUpload(place, 'files')}>Files or a ZIP</button>
            <button onClick={() => pickAndUpload(place, 'folder')}>A folder</button>
          </Menu>
          <button onClick={() => askNewFolder(place)}>New folder</button>
          <button class="primary" onClick={() => askNewFile(place)}>
            <Icon name="plus" /> New file
          </button>
        </>
      )}
      <Menu label="More actions">
        <button onClick={() => showConnect(context)}>Clone or connect</button>
        {entry && (
          <>
            <a class="narrow-only" href={links.place(place, 'history')}>
              History
            </a>
            <a href={archiveUrl(place)} download>
              Download as ZIP
            </a>
            <a href={links.place(place, 'deleted')}>Deleted files</a>
          </>
        )}
        {writable && entry && place.path !== '' && (
          <>
            <hr />
            <button onClick={() => askRename(place, goTo)}>Rename or move</button>
            <button onClick={() => askCopy(place)}>Make a copy</button>
            <button onClick={() => askDelete(place, entry, () => goTo(parentOf(place.path)))}>Delete</button>
          </>
        )}
      </Menu>
    </div>
  );
}
