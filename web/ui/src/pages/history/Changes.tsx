import { useCallback } from 'preact/hooks';
import type { Place } from '../../api/files';
import { diff, type FileDiff } from '../../api/history';
import { Loaded } from '../../components/Loaded';
import { links } from '../../routing/routes';
import { usePages } from '../../state/usePages';
import { parsePatch } from './patch';

const verbs = { create: 'added', update: 'changed', delete: 'deleted', move: 'moved' };
const omissions = {
  binary: 'This is not text, so it cannot be compared by line. View each version instead.',
  too_large: 'This is too large to compare here. Download each version instead.',
};

/** What one commit changed at or under `path`. */
export function Changes({ place, path, commit }: { place: Place; path: string; commit: string }) {
  const changes = usePages(
    useCallback((cursor?: string) => diff({ ...place, path }, { to: commit, cursor }), [place, path, commit]),
  );
  return (
    <Loaded from={changes}>
      {(pages) =>
        pages[0]?.files.length ? (
          pages
            .flatMap((page) => page.files)
            .map((file) => <FileChange key={file.path} place={place} file={file} />)
        ) : (
          <p class="muted">No file’s content changed.</p>
        )
      }
    </Loaded>
  );
}

function FileChange({ place, file }: { place: Place; file: FileDiff }) {
  return (
    <div class="box">
      <div class="box-header">
        <span class="name grow">
          {file.from && `${file.from} → `}
          <a href={links.place({ ...place, path: file.path }, 'history')}>{file.path}</a>
        </span>
        <span class="badge">{verbs[file.change]}</span>
      </div>
      {file.omitted && <p class="excerpt muted">{omissions[file.omitted]}</p>}
      {file.patch && (
        <table class="patch">
          <tbody>
            {parsePatch(file.patch).map(({ kind, text, oldNumber, newNumber }, index) => (
              <tr key={index} class={kind}>
                <td>{oldNumber}</td>
                <td>{newNumber}</td>
                <td>
                  {kind === 'added' ? <ins>{text}</ins> : kind === 'removed' ? <del>{text}</del> : text}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
