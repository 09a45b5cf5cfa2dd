import { type Review, type Standing, updateRequest } from '../api/requests';
import { Form } from '../components/Form';
import { Notice } from '../components/Notice';
import { Row } from '../components/Row';
import { Time } from '../components/Time';
import { nameSome, plural } from '../format';
import { correctAddress } from '../routing/navigation';
import { links } from '../routing/routes';
import { askMerge, askRevert, askReview, askUpdate } from './actions';
import type { RequestContext } from './context';
import { requestLink } from './words';

/** Without `commit`, there is none that the user may approve or merge just now. */
type Props = RequestContext & { commit?: string };

/** How a request has ended, or what it still needs, with the next step. */
export function Outlook(props: Props) {
  const { request, writes, reload } = props;
  const { merged, reverted } = request;
  if (merged) {
    const revertible = !reverted && merged.commit !== merged.previous;
    const changes = links.place({ ...request, path: '', ref: request.target }, 'compare', {
      to: (reverted ?? merged).commit,
    });
    return (
      <Notice
        tone={reverted ? 'info' : 'success'}
        icon="merge"
        actions={writes && revertible && <button onClick={() => askRevert(props)}>Revert</button>}
      >
        {merged.user} merged this into {request.target} <Time value={merged.time} />.{' '}
        {reverted && (
          <>
            {reverted.user} <a href={changes}>reverted it</a> <Time value={reverted.time} />.
          </>
        )}
      </Notice>
    );
  }
  if (request.state === 'open') return <Open {...props} />;
  const reopen = () => updateRequest(request, { state: 'open' }).then(reload);
  return (
    <Notice
      tone="info"
      icon="requestClosed"
      actions={request.may_edit && <Form submit="Reopen" action={reopen} />}
    >
      This request was closed without merging.
    </Notice>
  );
}

function Reviewer({ name, review }: { name: string; review?: Review }) {
  if (!review) return <Row icon="person" title={`${name} has yet to review`} />;
  const approves = review.verdict === 'approve';
  return (
    <Row
      icon={review.void ? 'history' : approves ? 'check' : 'x'}
      title={`${name} ${approves ? 'approved' : 'asked for changes'}`}
      detail={review.void && 'That was an earlier version, so it no longer counts.'}
    />
  );
}

const reviewersOf = ({ reviewers, reviews }: Standing) => [
  ...new Set([...reviewers, ...reviews.map(({ user }) => user)]),
];

function Open(props: Props) {
  const { request, commit, writes } = props;
  const { conflicts, behind, target, approvals, approvals_needed: needed } = request;

  return (
    <section class="box outlook" aria-label="Standing">
      <ul>
        {reviewersOf(request).map((name) => (
          <Reviewer key={name} name={name} review={request.reviews.find(({ user }) => user === name)} />
        ))}
        {conflicts.length > 0 ? (
          <Row
            icon="alert"
            title={`${plural(conflicts.length, 'file')} changed on ${target} too, and cannot be merged without help`}
            detail={nameSome(conflicts)}
          >
            {writes && (
              <button onClick={() => correctAddress(requestLink(request, 'conflicts'))}>
                Resolve conflicts
              </button>
            )}
          </Row>
        ) : (
          behind > 0 && (
            <Row icon="branch" title={`${target} has ${plural(behind, 'newer save')}, and no conflict`}>
              {writes && commit && <button onClick={() => askUpdate(props, commit)}>Update</button>}
            </Row>
          )
        )}
        {request.blockers.map((reason) => (
          <Row key={reason} icon="alert" title={reason} />
        ))}
      </ul>
      <div class="box-header actions">
        <span class="grow muted">
          {needed > 0 && `${approvals} of ${plural(needed, 'approval')}. `}
          {writes && (request.may_merge ? 'It can be merged.' : 'You cannot merge it yet.')}
        </span>
        {commit && request.may_review && (
          <>
            <button onClick={() => askReview(props, commit, 'changes')}>Ask for changes</button>
            <button onClick={() => askReview(props, commit, 'approve')}>Approve</button>
          </>
        )}
        {commit && writes && (
          <button class="primary" disabled={!request.may_merge} onClick={() => askMerge(props, commit)}>
            Merge
          </button>
        )}
      </div>
    </section>
  );
}
