import { useCallback, useState } from 'preact/hooks';
import { getRequest, listRemarks, type Standing } from '../api/requests';
import { Loaded } from '../components/Loaded';
import { Menu } from '../components/Menu';
import { Notice } from '../components/Notice';
import { Tabs } from '../components/Tabs';
import { Time } from '../components/Time';
import { useRepoSignals } from '../events/subscribe';
import { isAbout, isOn } from '../events/types';
import type { RepoContext } from '../pages/repo/context';
import { correctAddress } from '../routing/navigation';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { askClose, askEdit } from './actions';
import type { RequestContext } from './context';
import { Files } from './Files';
import { NewRemark } from './NewRemark';
import { Outlook } from './Outlook';
import { Remarks } from './Remarks';
import { StatusBadge } from './RequestList';
import { Resolve } from './Resolve';
import { requestLink, requestsLink } from './words';

export function RequestPage({ id, place, params, user, repo: { role } }: RepoContext & { id: number }) {
  const { tenant, repo } = place;
  const loaded = useLoad(
    useCallback(async () => {
      const name = { tenant, repo, id };
      const [request, remarks] = await Promise.all([getRequest(name), listRemarks(name)]);
      return { request, remarks };
    }, [tenant, repo, id]),
  );
  const { data, reload } = loaded;
  useRepoSignals(place, (signal) => {
    const ends = data?.request.state === 'open' ? [data.request.source, data.request.target] : [];
    const moved =
      isAbout(signal, 'file', 'folder', 'branch', 'lock') && ends.some((end) => isOn(signal, end));
    if (moved || isAbout(signal, 'request')) reload();
  });
  const rights = { me: user.name, isAdmin: role === 'admin', writes: role !== 'viewer' };

  return (
    <div class="stack requests">
      <a class="back" href={requestsLink(place)}>
        All change requests
      </a>
      <Loaded from={loaded}>
        {(found) => <Shown {...found} {...rights} reload={reload} tab={params.tab} />}
      </Loaded>
    </div>
  );
}

function Shown({ tab, ...given }: Omit<RequestContext, 'onSeen'> & { tab?: string }) {
  const { request, remarks } = given;
  // A save that arrives while the page is open must not be approved or merged unnoticed.
  const [seen, onSeen] = useState(request.commit);
  const context = { ...given, onSeen };
  const unseen = request.state === 'open' && request.commit !== undefined && request.commit !== seen;
  const resolving = tab === 'conflicts' && request.state === 'open';
  const showFiles = () => {
    onSeen(request.commit);
    correctAddress(requestLink(request, 'files'));
  };

  return (
    <>
      <Heading {...context} />
      {resolving ? (
        <Resolve {...context} />
      ) : (
        <>
          {unseen && (
            <Notice tone="warning" actions={<button onClick={showFiles}>Show the changes</button>}>
              More was saved to this request since you opened it. Look at it before you approve or merge.
            </Notice>
          )}
          <Outlook {...context} commit={unseen ? undefined : request.commit} />
          <Tabs
            label="Parts of the request"
            inPlace
            tabs={[
              {
                text: remarks.length > 0 ? `Discussion (${remarks.length})` : 'Discussion',
                href: requestLink(request),
                current: tab !== 'files',
              },
              { text: 'Changed files', href: requestLink(request, 'files'), current: tab === 'files' },
            ]}
          />
          {tab === 'files' ? (
            <Files {...context} seen={seen} />
          ) : (
            <>
              {request.description && <p class="box excerpt name">{request.description}</p>}
              <div class="thread">
                <Remarks {...context} shown={remarks} apart />
                <NewRemark {...context} box={{}} />
              </div>
            </>
          )}
        </>
      )}
    </>
  );
}

function BranchLink({ request, name }: { request: Standing; name: string }) {
  const gone = name === request.source && (request.state !== 'open' || !request.commit);
  return gone ? (
    <strong>{name}</strong>
  ) : (
    <a href={links.place({ ...request, path: '', ref: name })}>{name}</a>
  );
}

function Heading(context: RequestContext) {
  const { request } = context;
  return (
    <header>
      <div class="bar request-title">
        <h2 class="grow">
          {request.title} <span class="muted">#{request.id}</span>
        </h2>
        {request.may_edit && request.state === 'open' && (
          <Menu label="Actions for this request">
            <button onClick={() => askEdit(context)}>Edit the title and reviewers</button>
            <button onClick={() => askClose(context)}>Close without merging</button>
          </Menu>
        )}
      </div>
      <p class="muted name">
        <StatusBadge request={request} /> {request.author} proposed the changes on{' '}
        <BranchLink request={request} name={request.source} /> for{' '}
        <BranchLink request={request} name={request.target} /> <Time value={request.created} />
      </p>
    </header>
  );
}
