import { useCallback, useMemo } from 'preact/hooks';
import { downloadUrl, fileUrl, type Place, readFile, type Stat } from '../../api/files';
import { Blank } from '../../components/Blank';
import { lazy } from '../../components/lazy';
import { Loaded } from '../../components/Loaded';
import { formatSize } from '../../format';
import { useLoad } from '../../state/useLoad';
import { fileViewFor } from '../../viewers';
import type { RepoContext } from '../repo/context';
import { askNewVersion, lockAndDownload } from './transfers';

type Props = RepoContext & { at: Required<Place> };

/** Shows what the editor does not. */
export function Preview({ file, ...props }: Props & { file: Stat }) {
  if (file.type === 'symlink') return <Symlink place={props.place} />;
  if (file.type === 'submodule') {
    return (
      <Blank icon="submodule" title="This is a submodule">
        <p>
          Its files are in another repository, at commit <code>{file.id}</code>.
        </p>
      </Blank>
    );
  }
  return <Viewed {...props} file={file} />;
}

function Viewed({ file, ...props }: Props & { file: Stat }) {
  const { tenant, repo } = props.place;
  const view = fileViewFor(file.name);
  const View = useMemo(() => view && lazy(view.load), [view]);
  const url = useMemo(
    () => fileUrl({ tenant, repo, path: file.path, ref: file.commit }),
    // eslint-disable-next-line hooks/exhaustive-deps -- A commit to another file must not restart a video.
    [tenant, repo, file.id],
  );
  if (!View) return <NoPreview {...props} title="This file is not text" />;
  return (
    <div class="box file-view fills" role="region" aria-label="Preview" tabIndex={0}>
      <View key={url} url={url} name={file.name} size={file.size} />
    </div>
  );
}

export function NoPreview({ at, place, entry, writable, title }: Props & { title: string }) {
  return (
    <Blank icon="binary" title={title}>
      <p>
        <a href={downloadUrl(place)} download>
          Save it to your computer
        </a>{' '}
        {entry && `(${formatSize(entry.size)}) `}and open it there.
      </p>
      {writable && entry && (
        <div class="actions">
          <button onClick={() => lockAndDownload(at)}>Lock and download</button>
          <button onClick={() => askNewVersion(at, entry)}>Upload new version</button>
        </div>
      )}
    </Blank>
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
