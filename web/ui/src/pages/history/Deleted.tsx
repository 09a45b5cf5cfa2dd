import { useState } from 'preact/hooks';
import { type ApiError, toApiError } from '../../api/error';
import { commit, type Place } from '../../api/files';
import { type DeletedFile, listDeleted } from '../../api/history';
import { Blank } from '../../components/Blank';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Failure, Notice } from '../../components/Notice';
import { Time } from '../../components/Time';
import { links } from '../../routing/routes';
import type { RepoContext } from '../repo/context';
import { offerBranch } from '../../workflow/guard';
import { subjectOf, useLivePages } from './useVersions';

/** How many pages of history are searched in a row while none has a deleted file. */
const maxEmptyPages = 20;

async function nextDeleted(place: Place, cursor?: string) {
  let page = await listDeleted(place, cursor);
  for (let asked = 1; page.files.length === 0 && page.next && asked < maxEmptyPages; asked++)
    page = await listDeleted(place, page.next);
  return page;
}

export function Deleted({ place, writable }: RepoContext) {
  const deleted = useLivePages(place, nextDeleted);
  const [outcome, setOutcome] = useState<{ path?: string; error?: ApiError }>({});
  const restore = ({ path, commit: last }: DeletedFile) =>
    void commit(place, `Restore ${path}`, { op: 'restore', path, commit: last }).then(
      () => setOutcome({ path }),
      (error: unknown) => setOutcome({ error: toApiError(error) }),
    );
  // A file that was deleted twice can be on two pages, and its later deletion is the one that counts.
  const byPath = Map.groupBy(deleted.data?.flatMap((page) => page.files) ?? [], ({ path }) => path);
  const files = [...byPath.values()].flatMap((deletions) => deletions.slice(0, 1));

  return (
    <>
      <Failure error={outcome.error} />
      {outcome.path && (
        <Notice tone="success">
          <a href={links.place({ ...place, path: outcome.path })}>{outcome.path}</a> is back.
        </Notice>
      )}
      <Loaded from={deleted}>
        {() =>
          files.length === 0 ? (
            <Blank
              icon="trash"
              title={deleted.more ? 'No file was deleted here lately' : 'No deleted files'}
            />
          ) : (
            <ul class="box" aria-label="Deleted files">
              {files.map((file) => (
                <li key={file.path} class="history-version">
                  <div class="bar">
                    <Icon name="file" />
                    <div class="grow">
                      <a class="name" href={links.place({ ...place, path: file.path, ref: file.commit })}>
                        {file.path}
                      </a>
                      <div class="muted small">
                        Deleted by {file.author} <Time value={file.time} /> · {subjectOf(file)}
                      </div>
                    </div>
                    {writable && (
                      <button
                        aria-label={`Restore ${file.path}`}
                        onClick={() => offerBranch(place) || restore(file)}
                      >
                        Restore
                      </button>
                    )}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </>
  );
}
