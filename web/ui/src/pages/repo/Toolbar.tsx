import { downloadUrl, type Place } from '../../api/files';
import { Icon } from '../../components/Icon';
import { Menu } from '../../components/Menu';
import { baseName, parentOf } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links, type RepoView } from '../../routing/routes';
import { BranchMenu } from './BranchMenu';
import type { RepoContext } from './context';
import { askDelete, askNewFile, askNewFolder, askRename, askUpload } from './fileActions';

export function Toolbar({ view, ...context }: RepoContext & { view?: RepoView }) {
  const { place } = context;
  return (
    <div class="bar">
      <Breadcrumbs place={place} />
      <div class="actions">
        <BranchMenu {...context} view={view} />
        {view ? (
          <a class="button" href={links.place(place)}>
            Back to {context.entry?.type === 'file' ? 'the file' : 'the files'}
          </a>
        ) : (
          <Actions {...context} />
        )}
      </div>
    </div>
  );
}

function Breadcrumbs({ place }: { place: Place }) {
  const paths = [place.path];
  for (let path = place.path; path !== ''; path = parentOf(path)) paths.unshift(parentOf(path));
  return (
    <nav class="breadcrumbs grow" aria-label="Path">
      <ol>
        <li>
          <a href={links.home}>{place.tenant}</a>
        </li>
        {paths.map((path) => {
          const name = baseName(path) || place.repo;
          return (
            <li key={path} class="name">
              {path === place.path ? (
                <h1 aria-current="page">{name}</h1>
              ) : (
                <a href={links.place({ ...place, path })}>{name}</a>
              )}
            </li>
          );
        })}
      </ol>
    </nav>
  );
}

function Actions({ repo, place, entry, writable }: RepoContext) {
  const isFolder = entry?.type === 'dir' || place.path === '';
  // An open file follows its move by itself, and keeps its unsaved text.
  const followFolder = (path: string) =>
    isFolder && navigate(links.place({ ...place, path }), { replace: true });
  const goUp = () => navigate(links.place({ ...place, path: parentOf(place.path) }));

  return (
    <>
      {!repo.empty && (
        <a class="button" href={links.place(place, 'history')}>
          <Icon name="history" /> History
        </a>
      )}
      {entry?.type === 'file' && (
        <a class="button" href={downloadUrl(place)} download>
          <Icon name="download" /> Download
        </a>
      )}
      {writable && isFolder && (
        <>
          <button onClick={() => askUpload(place)}>
            <Icon name="upload" /> Upload
          </button>
          <button onClick={() => askNewFolder(place)}>New folder</button>
          <button class="primary" onClick={() => askNewFile(place)}>
            <Icon name="plus" /> New file
          </button>
        </>
      )}
      {writable && entry && place.path !== '' && (
        <Menu label="More actions">
          <button onClick={() => askRename(place, followFolder)}>Rename or move</button>
          <button onClick={() => askDelete(place, entry, goUp)}>Delete</button>
        </Menu>
      )}
    </>
  );
}
