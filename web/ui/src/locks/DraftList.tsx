import { useCallback, useLayoutEffect } from 'preact/hooks';
import { deleteDraft, type Draft, draftUrl } from '../api/drafts';
import type { RepoName } from '../api/repos';
import { IconLink } from '../components/IconButton';
import { Row } from '../components/Row';
import { Section } from '../components/Section';
import { Time } from '../components/Time';
import { askDiscard } from '../editor/discard';
import { documents, documentWithId } from '../editor/documents';
import { allDrafts } from '../editor/unsent';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { baseName } from '../paths';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { nameIn } from '../state/user';

/** The user's unsaved work in a repository. Shows nothing if there is none. */
export function DraftList({ repo: { tenant, repo } }: { repo: RepoName }) {
  const { data, reload } = useLoad(useCallback(() => allDrafts({ tenant, repo }), [tenant, repo]));
  // Drafts have no events of their own, but they come and go with the user's locks, and move with files.
  useRepoSignals({ tenant, repo }, (signal) => {
    const byUser = signal.kind !== 'event' || signal.event.owner === nameIn(tenant);
    if (byUser || (data?.length && isAbout(signal, 'file'))) reload();
  });
  useLayoutEffect(() => documents.subscribe(reload), [reload]);
  if (!data?.length) return null;

  const discard = async (draft: Draft) => {
    await documentWithId(draft.id)?.session.discard();
    await deleteDraft({ tenant, repo }, draft);
    reload();
  };

  return (
    <Section title="Your drafts">
      <ul class="box">
        {data.map((draft) => (
          <Row
            key={draft.id}
            icon="pencil"
            title={
              <a href={links.place({ tenant, repo, path: draft.path, ref: draft.ref }, 'new')}>
                {draft.path}
              </a>
            }
            detail={
              <>
                {draft.base ? 'Unsaved changes' : 'A new file'} on {draft.ref}, typed{' '}
                <Time value={draft.time} />
              </>
            }
          >
            <IconLink
              icon="download"
              href={draftUrl({ tenant, repo }, draft.id)}
              download={baseName(draft.path)}
              label={`Download the draft of ${draft.path}`}
            />
            <button
              aria-label={`Discard the draft of ${draft.path}`}
              onClick={() => askDiscard(draft.path, () => discard(draft))}
            >
              Discard
            </button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}
