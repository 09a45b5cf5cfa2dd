import { useCallback } from 'preact/hooks';
import { type ChangeRequest, listRequests } from '../api/requests';
import { Blank } from '../components/Blank';
import { Loaded } from '../components/Loaded';
import { Tabs } from '../components/Tabs';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import type { RepoContext } from '../pages/repo/context';
import { usePages } from '../state/usePages';
import { askRequest } from './propose';
import { RequestList } from './RequestList';
import { RequestPage } from './RequestPage';
import './requests.css';
import { requestsLink } from './words';

const states = { open: 'Open', merged: 'Merged', closed: 'Closed' };

/** A repository's change requests, or the one that the address names. */
export function Requests(context: RepoContext) {
  const { id } = context.params;
  return id ? <RequestPage key={id} {...context} id={Number(id)} /> : <Listing {...context} />;
}

function Listing(context: RepoContext) {
  const { tenant, repo } = context.place;
  const state = context.params.state ?? 'open';
  const pages = usePages<{ requests: ChangeRequest[]; next?: string }>(
    useCallback(
      (cursor?: string) => listRequests({ tenant, repo }, { state, cursor }),
      [tenant, repo, state],
    ),
  );
  useRepoSignals(context.place, (signal) => {
    if (isAbout(signal, 'request')) pages.reload();
  });
  const requests = pages.data?.flatMap((page) => page.requests) ?? [];

  return (
    <div class="stack requests">
      <div class="bar">
        <h2 class="grow">Change requests</h2>
        {context.repo.role !== 'viewer' && (
          <button class="primary" onClick={() => askRequest(context)}>
            New change request
          </button>
        )}
      </div>
      <Tabs
        label="Change requests"
        tabs={Object.entries(states).map(([value, text]) => ({
          text,
          href: requestsLink(context.place, value),
          current: value === state,
        }))}
      />
      <Loaded from={pages}>
        {() =>
          requests.length > 0 ? (
            <RequestList requests={requests} />
          ) : (
            <Blank icon="request" title={`There is no ${state} change request`}>
              <p>
                To have a change reviewed before it counts, edit a file and choose <strong>Propose</strong>.
              </p>
            </Blank>
          )
        }
      </Loaded>
    </div>
  );
}
