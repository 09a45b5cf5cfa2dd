import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Place, Stat } from '../../api/files';
import { lazy } from '../../components/lazy';
import { documents, findDocument } from '../../editor/documents';
import { useRepoSignals } from '../../events/subscribe';
import { isOn } from '../../events/types';
import { guards } from '../../locks/describe';
import { useLocks } from '../../locks/useLocks';
import { samePath } from '../../paths';
import { correctAddress } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useStore } from '../../state/store';
import { fileViewFor } from '../../viewers';
import type { RepoContext } from '../repo/context';
import { Missing } from '../repo/Missing';
import { Elsewhere } from '../../workflow/Elsewhere';
import './file.css';
import { FileActions } from './FileActions';
import { LockNotices } from './LockNotices';
import { People } from './People';
import { NoPreview, Preview } from './Preview';
import { TabStrip } from './TabStrip';

const Editor = lazy(async () => (await import('../../editor/Editor')).Editor);

const notShown = { binary: 'This file is not text', 'too large': 'This file is too large to open here' };

/** Open documents go with their repository when it is renamed. */
function useRename({ tenant, repo }: Place): void {
  const name = useRef(repo);
  if (name.current === repo) return;
  for (const open of documents.value) {
    if (open.place.tenant === tenant && open.place.repo === name.current) open.followRename(repo);
  }
  name.current = repo;
}

/** A file with its tabs, actions and locks. Without `file`, it is a new one that is yet to be saved. */
export function FilePage({ file, ...context }: RepoContext & { file?: Stat }) {
  const { user, repo, place, entry, onBranch, writable } = context;
  const at = useMemo(
    () => ({ ...place, ref: place.ref ?? repo.default_branch }),
    [place, repo.default_branch],
  );
  // A file that opened in the editor stays there.
  const inEditor = useRef(!file || (file.type === 'file' && !fileViewFor(file.name))).current;
  useRename(place);
  useStore(documents);
  const open = inEditor ? findDocument(at) : undefined;
  const opening = inEditor && (!open || open.session.state.value.content === 'loading');
  const locks = useLocks(place, at.ref).filter((lock) => onBranch && guards(lock, place.path));

  const follow = (path: string) => correctAddress(links.place({ ...place, path }) + location.hash);
  // The editor follows its file by itself, even if the event is missed.
  const followMove = (path: string) => (inEditor ? void open?.session.refresh() : follow(path));
  useRepoSignals(place, (signal) => {
    if (inEditor || signal.kind !== 'event' || !isOn(signal, at.ref)) return;
    const { from, path } = signal.event;
    if (from !== undefined && path !== undefined && samePath(from, place.path)) follow(path);
  });
  useLayoutEffect(() => {
    if (entry && context.view === 'new') follow(place.path);
  });

  const props = { ...context, at };
  const body = () => {
    if (inEditor) {
      return (
        <Editor
          {...{ user: user.name, place: at, seen: file, onBranch, writable }}
          onMove={follow}
          otherwise={(reason) => <NoPreview {...props} title={notShown[reason]} />}
        />
      );
    }
    return entry && file ? <Preview {...props} file={file} /> : <Missing {...context} />;
  };

  return (
    <>
      <div class="file-bar">
        <TabStrip strip={`${user.name}/${repo.id}/${at.ref}`} place={at} addressRef={place.ref} />
        {onBranch && <People place={at} locks={locks} me={user.name} />}
        <FileActions {...props} open={open} onMove={followMove} />
      </div>
      <LockNotices {...props} locks={locks} open={open} opening={opening} />
      {writable && <Elsewhere at={at} me={user.name} />}
      {body()}
    </>
  );
}
