import { useCallback, useRef } from 'preact/hooks';
import { ApiError } from '../../api/error';
import { fileUrl, type Place, readFile, type Stat } from '../../api/files';
import { Blank } from '../../components/Blank';
import { Loaded } from '../../components/Loaded';
import { correctAddress } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import type { RepoContext } from '../repo/context';
import { Missing } from '../repo/Missing';

type Props = RepoContext & { file: Stat };

const imageName = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i;

/** Picks how a file is shown. A file that opened in the editor stays there. */
export function FilePage(props: Props) {
  const { file, place, entry } = props;
  const isText = useRef(file.type === 'file' && !imageName.test(file.name)).current;

  if (isText) return <TextFile {...props} />;
  if (!entry) return <Missing {...props} />;
  if (file.type === 'symlink') return <Symlink place={place} />;
  if (file.type === 'submodule') {
    return (
      <Blank icon="submodule" title="This is a submodule">
        <p>
          Its files are in another repository, at commit <code>{file.id}</code>.
        </p>
      </Blank>
    );
  }
  return (
    <div class="box picture">
      <img src={fileUrl({ ...place, ref: file.commit })} alt={file.name} />
    </div>
  );
}

const loadEditor = () =>
  import('../../editor/Editor').catch((): never => {
    throw new ApiError(0, { detail: 'The editor could not be loaded. Reload the page.' });
  });

function TextFile({ user, repo, place, file, onBranch, writable }: Props) {
  const follow = (path: string) => correctAddress(links.place({ ...place, path }));
  return (
    <Loaded from={useLoad(loadEditor)}>
      {({ Editor }) => (
        <Editor
          user={user.name}
          place={{ ...place, path: file.path, ref: place.ref ?? repo.default_branch }}
          onBranch={onBranch}
          writable={writable}
          onMove={follow}
        />
      )}
    </Loaded>
  );
}

function Symlink({ place }: { place: Place }) {
  const target = useLoad(useCallback(() => readFile(place), [place]));
  return (
    <Loaded from={target}>
      {(bytes) => (
        <Blank icon="symlink" title="This is a symbolic link">
          <p>
            It points to <code>{new TextDecoder().decode(bytes)}</code>. Open that file to read or change it.
          </p>
        </Blank>
      )}
    </Loaded>
  );
}
