import { Notice } from '../components/Notice';
import { plural } from '../format';
import type { RepoContext } from '../pages/repo/context';
import { offerBranch } from './guard';

/** Tells an editor who may not save on a branch what to do instead. */
export function ProtectedNotice({ repo, place, view, guard, writable }: RepoContext) {
  if (!writable || !guard?.protected || guard.may_save || (view && view !== 'new')) return null;
  return (
    <Notice
      tone="info"
      icon="shield"
      actions={!repo.empty && <button onClick={() => offerBranch(place)}>Work on a branch</button>}
    >
      <strong>{place.ref ?? repo.default_branch} is protected.</strong>{' '}
      {repo.empty
        ? 'An admin has to save its first file.'
        : 'Edit a text and choose Propose, or work on a branch.'}
      {guard.approvals > 0 && ` A merge needs ${plural(guard.approvals, 'approval')}.`}
    </Notice>
  );
}
