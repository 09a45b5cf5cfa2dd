import type { User } from '../../api/accounts';
import type { Place } from '../../api/files';
import { fullName } from '../../api/repos';
import { Loading } from '../../components/Loaded';
import { lazy } from '../../components/lazy';
import { Failure } from '../../components/Notice';
import { Describe } from '../../describe/Describe';
import { LockRequests } from '../../locks/LockRequests';
import { links, type Params, type RepoView } from '../../routing/routes';
import { stored } from '../../state/stored';
import { nameIn } from '../../state/user';
import { useTitle } from '../../state/useTitle';
import { useDrop } from '../../upload/useDrop';
import { useGuard } from '../../workflow/guard';
import { ProtectedNotice } from '../../workflow/ProtectedNotice';
import { Body } from './Body';
import type { RepoContext } from './context';
import { FollowFolder } from './FollowFolder';
import { RefNotice } from './RefNotice';
import './repo.css';
import { SidePanel } from './SidePanel';
import { TopBar } from './TopBar';
import { Tree } from './tree/Tree';
import { useLocated } from './useLocated';
import { usePanel } from './usePanel';

interface Props {
  user: User;
  place: Place;
  view?: RepoView;
  params: Params;
  visitId: number;
}

const BranchNotice = lazy(async () => (await import('../../requests/BranchNotice')).BranchNotice);

const treeWanted = stored('tree', true);
const detailsWanted = stored('details', true);

const viewTitles: Record<RepoView, string> = {
  history: 'History',
  compare: 'Changes',
  deleted: 'Deleted files',
  activity: 'Activity',
  access: 'Access',
  requests: 'Change requests',
  protections: 'Protected branches',
  releases: 'Releases',
  new: 'New file',
};

const branchOf = (place: Place) => `${fullName(place)}@${place.ref ?? ''}`;

export function RepoPage({ visitId, ...page }: Props) {
  const { place, view } = page;
  useTitle([view && viewTitles[view], place.path, place.repo].filter(Boolean).join(' · '));
  const { data, error, reload } = useLocated(place, visitId);
  const tree = usePanel(treeWanted, '56rem', visitId);
  const details = usePanel(detailsWanted, '80rem', visitId);
  const guard = useGuard(place, data?.onBranch ? data.repo : undefined);
  useDrop(place);

  // While the next page of a branch loads, the frame stays as it is, so that nothing jumps.
  const arrived = data?.visitId === visitId;
  const user = { ...page.user, name: nameIn(place.tenant) };
  const context: RepoContext | undefined =
    data && (arrived || branchOf(data.place) === branchOf(place))
      ? { ...data, ...page, user, guard, writable: data.onBranch && data.repo.role !== 'viewer' }
      : undefined;
  const described = context?.onBranch && context.entry && !view && error?.code !== 'tenant_suspended';
  const aside = context?.onBranch && !view && place.ref && place.ref !== context.repo.default_branch;

  return (
    <div class="repo">
      {context?.root && (
        <SidePanel panel={tree} side="start" title="Files">
          <Tree key={branchOf(place)} place={place} root={context.root} writable={context.writable} />
        </SidePanel>
      )}
      <div class="repo-main">
        {context && (
          <TopBar
            context={context}
            visitId={visitId}
            tree={context.root ? tree : undefined}
            details={described ? details : undefined}
          />
        )}
        <Failure error={error} retry={reload} />
        {context && <RefNotice {...context} />}
        {context && <ProtectedNotice {...context} />}
        {aside && <BranchNotice key={branchOf(place)} {...context} />}
        {context && <LockRequests repo={place} />}
        {context && arrived && <FollowFolder key={`follow ${visitId}`} {...context} />}
        <div class="repo-body" key={visitId}>
          {context && arrived ? <Body {...context} /> : !error && <Loading />}
          {!arrived && error && <a href={links.home}>Go to your repositories</a>}
        </div>
      </div>
      {described && (
        <SidePanel panel={details} side="end" title="Details">
          {arrived && <Describe key={visitId} {...context} />}
        </SidePanel>
      )}
    </div>
  );
}
