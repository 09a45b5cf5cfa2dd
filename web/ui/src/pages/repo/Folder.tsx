import { useCallback, useMemo } from 'preact/hooks';
import { downloadUrl, type Entry, listTree } from '../../api/files';
import { listLocks, type Lock } from '../../api/locks';
import { Blank } from '../../components/Blank';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { formatSize } from '../../format';
import { childOf, covers } from '../../paths';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { usePages } from '../../state/usePages';
import type { RepoContext } from './context';
import { askDelete, askRename } from './fileActions';

const foldersFirst = (a: Entry, b: Entry) => Number(b.type === 'dir') - Number(a.type === 'dir');

export function Folder(context: RepoContext) {
  const { repo, place, onBranch, writable } = context;
  const tree = usePages(useCallback((cursor?: string) => listTree(place, cursor), [place]));
  const locks = useLoad(useCallback(async () => (onBranch ? listLocks(place) : []), [place, onBranch]));
  const entries = useMemo(
    () => tree.data?.flatMap((page) => page.entries).sort(foldersFirst) ?? [],
    [tree.data],
  );

  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'file', 'folder', 'branch')) tree.reload();
    if (isAbout(signal, 'lock')) locks.reload();
  });

  return (
    <Loaded from={tree}>
      {() =>
        entries.length > 0 ? (
          <ul class="box" aria-label="Files">
            {entries.map((item) => (
              <EntryRow
                key={item.name}
                context={context}
                entry={item}
                locks={locks.data ?? []}
                onChange={tree.reload}
              />
            ))}
          </ul>
        ) : (
          <Blank icon="dir" title={`This ${repo.empty ? 'repository' : 'folder'} is empty`}>
            {writable && <p>Create a file, or upload some from your computer.</p>}
          </Blank>
        )
      }
    </Loaded>
  );
}

/** Says who has an entry, or something inside it, locked. */
function lockLabel(locks: Lock[], path: string, user: string): string | undefined {
  const owners = (held: Lock[]) =>
    [...new Set(held.map(({ owner }) => (owner === user ? 'you' : owner)))].join(', ');
  const over = locks.filter((lock) => covers(lock.path, path));
  if (over.length > 0) return `Locked by ${owners(over)}`;
  const inside = locks.filter((lock) => covers(path, lock.path));
  return inside.length > 0 ? `In use by ${owners(inside)}` : undefined;
}

interface RowProps {
  context: RepoContext;
  entry: Entry;
  locks: Lock[];
  onChange: () => void;
}

function EntryRow({ context, entry, locks, onChange }: RowProps) {
  const place = { ...context.place, path: childOf(context.place.path, entry.name) };
  const lock = lockLabel(locks, place.path, context.user.name);
  return (
    <Row icon={entry.type} title={<a href={links.place(place)}>{entry.name}</a>}>
      {lock && (
        <span class="badge warning">
          <Icon name="lock" />
          {lock}
        </span>
      )}
      <span class="size muted small wide-only">{entry.type === 'file' && formatSize(entry.size)}</span>
      <Menu label={`Actions for ${entry.name}`}>
        <a href={links.place(place, 'history')}>History</a>
        {entry.type === 'file' && (
          <a href={downloadUrl(place)} download>
            Download
          </a>
        )}
        {context.writable && (
          <>
            <button onClick={() => askRename(place, onChange)}>Rename or move</button>
            <button onClick={() => askDelete(place, entry, onChange)}>Delete</button>
          </>
        )}
      </Menu>
    </Row>
  );
}
