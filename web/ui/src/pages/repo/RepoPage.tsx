import type { User } from '../../api/accounts';
import type { Place } from '../../api/files';
import { Loading } from '../../components/Loaded';
import { Failure } from '../../components/Notice';
import { links, type Params, type RepoView } from '../../routing/routes';
import { useTitle } from '../../state/useTitle';
import { Body } from './Body';
import { RefNotice } from './RefNotice';
import './repo.css';
import { Toolbar } from './Toolbar';
import { useLocated } from './useLocated';

interface Props {
  user: User;
  place: Place;
  view?: RepoView;
  params: Params;
  visitId: number;
}

export function RepoPage({ visitId, ...page }: Props) {
  const { place, view } = page;
  useTitle([view && 'History', place.path, place.repo].filter(Boolean).join(' · '));
  const { data, error, reload } = useLocated(place, visitId);
  const context =
    data?.visitId === visitId
      ? { ...data, ...page, writable: data.onBranch && data.repo.role !== 'viewer' }
      : undefined;

  return (
    <div class="repo">
      <div class="repo-main">
        {context && <Toolbar {...context} />}
        <Failure error={error} retry={reload} />
        {context && <RefNotice {...context} />}
        <div class="repo-body" key={visitId}>
          {context ? <Body {...context} /> : !error && <Loading />}
          {!context && error && <a href={links.home}>Go to your repositories</a>}
        </div>
      </div>
    </div>
  );
}
