import { ApiError } from '../api/error';
import {
  type MergeMethod,
  mergeRequest,
  revertRequest,
  reviewRequest,
  updateRequest,
  updateSource,
  type Verdict,
} from '../api/requests';
import { ask } from '../components/Dialog';
import { TextArea } from '../components/Form';
import { navigate } from '../routing/navigation';
import type { RequestContext } from './context';
import { WordingFields, wordingOf } from './WordingFields';
import { requestLink } from './words';

export function askEdit({ request, reload }: RequestContext): void {
  ask({
    title: 'Edit the request',
    submit: 'Save',
    body: <WordingFields repo={request} author={request.author} initial={request} />,
    action: (values) => updateRequest(request, wordingOf(values)).then(reload),
  });
}

export function askClose({ request, reload }: RequestContext): void {
  ask({
    title: 'Close this request?',
    submit: 'Close the request',
    body: <p>Nothing goes into {request.target}. The changes are kept, and you can reopen it.</p>,
    action: () => updateRequest(request, { state: 'closed' }).then(reload),
  });
}

export function askReview({ request, reload }: RequestContext, commit: string, verdict: Verdict): void {
  const approves = verdict === 'approve';
  ask({
    title: approves ? 'Approve these changes' : 'Ask for changes',
    submit: approves ? 'Send the approval' : 'Send',
    body: (
      <TextArea
        name="text"
        label={approves ? 'Comment (optional)' : 'What should change?'}
        required={!approves}
      />
    ),
    action: ({ text }) => reviewRequest(request, { verdict, commit, text: text('text') }).then(reload),
  });
}

export function askUpdate({ request, reload, onSeen }: RequestContext, commit: string): void {
  ask({
    title: `Update from ${request.target}?`,
    submit: 'Update',
    body: (
      <p>
        What is new on {request.target} is added to {request.source}. Approvals must then be given again.
      </p>
    ),
    async action() {
      onSeen((await updateSource(request, { commit })).commit);
      reload();
    },
  });
}

const methods: Record<MergeMethod, [name: string, effect: string]> = {
  merge: ['Merge', 'History keeps every save of the branch, and one more that joins them.'],
  squash: ['Squash', 'History shows all the changes as one save.'],
  'fast-forward': ['Fast-forward', 'History keeps every save of the branch, as if it was made here.'],
};

const madeByCairn = /^(proposal|revert)-\d/;

export function askMerge({ request, reload }: RequestContext, commit: string): void {
  ask({
    title: `Merge into ${request.target}`,
    submit: 'Merge now',
    body: (
      <>
        <fieldset class="field options">
          <legend>How</legend>
          {request.methods.map((method, index) => (
            <label key={method} class="check">
              <input type="radio" name="method" value={method} defaultChecked={index === 0} />
              <span>
                {methods[method][0]}. <span class="muted">{methods[method][1]}</span>
              </span>
            </label>
          ))}
        </fieldset>
        <label class="check">
          <input type="checkbox" name="delete" defaultChecked={madeByCairn.test(request.source)} />
          <span class="name">Delete the branch {request.source} afterwards</span>
        </label>
      </>
    ),
    action: ({ text }) =>
      mergeRequest(request, { method: text('method'), commit, delete_branch: !!text('delete') }).then(reload),
  });
}

export function askRevert({ request, reload }: RequestContext): void {
  ask({
    title: 'Revert this request?',
    submit: 'Revert it',
    danger: true,
    body: (
      <p>
        One more save takes its changes out of {request.target}, and leaves all that was saved since. If that
        branch is protected, or a later save is in the way, you get a new request for it instead.
      </p>
    ),
    async action() {
      const { request: proposed } = await revertRequest(request).catch((error: unknown) => {
        if (error instanceof ApiError && error.conflicts) return revertRequest(request, true);
        throw error;
      });
      if (proposed) navigate(requestLink(proposed));
      else reload();
    },
  });
}
