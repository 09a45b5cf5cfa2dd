import { useCallback } from 'preact/hooks';
import { deleteDraft, type Draft, listDrafts } from '../api/drafts';
import type { RepoName } from '../api/repos';
import { ask } from '../components/Dialog';
import { Row } from '../components/Row';
import { Section } from '../components/Section';
import { Time } from '../components/Time';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';

/** The user's unsaved work in a repository. Shows nothing if there is none. */
export function DraftList({ repo: { tenant, repo } }: { repo: RepoName }) {
  const { data, reload } = useLoad(useCallback(() => listDrafts({ tenant, repo }), [tenant, repo]));
  useRepoSignals({ tenant, repo }, (signal) => {
    if (data?.length !== 0 && isAbout(signal, 'file', 'lock')) reload();
  });
  if (!data?.length) return null;

  const askDiscard = (draft: Draft) =>
    ask({
      title: `Discard your draft of ${draft.path}?`,
      submit: 'Discard',
      danger: true,
      body: <p>What you typed is lost. The saved file stays as it is.</p>,
      action: () => deleteDraft({ tenant, repo }, draft).then(reload),
    });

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
            <button aria-label={`Discard the draft of ${draft.path}`} onClick={() => askDiscard(draft)}>
              Discard
            </button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}
