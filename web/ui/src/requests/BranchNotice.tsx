import { useCallback } from 'preact/hooks';
import { listRequests } from '../api/requests';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { Notice } from '../components/Notice';
import type { RepoContext } from '../pages/repo/context';
import { useLoad } from '../state/useLoad';
import { askRequest } from './propose';
import { requestLink } from './words';

/** On a branch beside the default one, leads to its change request, or to making one. */
export function BranchNotice(context: RepoContext) {
  const { tenant, repo, ref: source } = context.place;
  const { data, reload } = useLoad(
    useCallback(() => listRequests({ tenant, repo }, { state: 'open', source }), [tenant, repo, source]),
  );
  useRepoSignals(context.place, (signal) => {
    if (isAbout(signal, 'request')) reload();
  });

  const request = data?.requests[0];
  if (request) {
    return (
      <Notice tone="info" icon="request">
        What is saved on this branch goes into the change request{' '}
        <a href={requestLink(request)}>{request.title}</a>.
      </Notice>
    );
  }
  if (!data || !context.writable || context.entry?.type !== 'dir') return null;
  return (
    <Notice
      tone="info"
      icon="branch"
      actions={<button onClick={() => askRequest(context)}>Propose this branch</button>}
    >
      What is saved here stays out of {context.repo.default_branch} until it is proposed and merged.
    </Notice>
  );
}
