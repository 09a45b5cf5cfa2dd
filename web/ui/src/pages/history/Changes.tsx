import { useCallback } from 'preact/hooks';
import { unless } from '../../api/error';
import { type Place, stat } from '../../api/files';
import { diff, type FileDiff } from '../../api/history';
import { Loaded } from '../../components/Loaded';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { usePages } from '../../state/usePages';
import { FileChange } from './FileChange';

interface Range {
  from?: string;
  to: string;
  /** What the file or folder is called in `from`, and in `to`. */
  was?: string;
  at: string;
}

/** Each file that is opened may fetch both its versions. */
const openAtFirst = 10;

const isCommit = (ref: string) => /^[\da-f]{40}$/.test(ref);

async function compare(place: Place, { from, to, was, at }: Range, cursor?: string) {
  const page = await diff({ ...place, path: at }, { from, to, cursor });
  if (was === undefined || was === at || page.files.some((file) => file.from === was)) return page;
  // Over many versions a renamed file can change past recognition, but its history knows the old name.
  const added = page.files.find(({ path }) => path === at);
  const old = added?.new_id && (await unless(404, stat({ ...place, path: was, ref: from })));
  if (!old) return page;
  const file: FileDiff = { ...added, change: 'move', from: was, old_id: old.id, patch: undefined };
  return { files: [file] };
}

/** What differs at or under a path between two versions. Without `from`, what `to` itself changed. */
export function Changes({ place: { tenant, repo, ref }, from, to, was, at }: Range & { place: Place }) {
  const changes = usePages<{ files: FileDiff[]; next?: string }>(
    useCallback(
      (cursor?: string) => compare({ tenant, repo, path: at }, { from, to, was, at }, cursor),
      [tenant, repo, from, to, was, at],
    ),
  );
  useRepoSignals({ tenant, repo }, (signal) => {
    if (![from ?? to, to].every(isCommit) && isAbout(signal, 'file', 'branch')) changes.reload();
  });
  const files = changes.data?.flatMap((page) => page.files) ?? [];

  return (
    <Loaded from={changes}>
      {() =>
        files.length === 0 ? (
          <p class="muted">No file’s content differs.</p>
        ) : (
          files.map((file, index) => (
            <FileChange
              key={[file.path, file.old_id, file.new_id].join()}
              place={{ tenant, repo, ref, path: file.path }}
              file={file}
              startOpen={index < openAtFirst}
            />
          ))
        )
      }
    </Loaded>
  );
}
