import { useCallback, useLayoutEffect } from 'preact/hooks';
import type { Place } from '../api/files';
import { createBranch, fullName, type Repo } from '../api/repos';
import { getProtections, type Guard } from '../api/workflow';
import { ask } from '../components/Dialog';
import { Field } from '../components/Form';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { navigate, visit } from '../routing/navigation';
import { links } from '../routing/routes';
import { Store, useStore } from '../state/store';
import { useLoad } from '../state/useLoad';

/** The branch on screen, while the user is an editor who may not save on it. */
const closed = new Store<{ repo: string; branch: string; isDefault: boolean } | undefined>(undefined);

function closedAt(place: Place): string | undefined {
  const now = closed.value;
  const here = now?.repo === fullName(place) && (place.ref ? place.ref === now.branch : now.isDefault);
  return here ? now.branch : undefined;
}

/** Whether the user has to propose changes to a place. */
export function useMustPropose(place: Place): boolean {
  useStore(closed);
  return closedAt(place) !== undefined;
}

/** Keeps the protection of the page's branch current. */
export function useGuard(place: Place, repo?: Repo): Guard | undefined {
  const { tenant, repo: name } = place;
  const branch = place.ref ?? repo?.default_branch;
  const role = repo?.role;
  const { data, reload } = useLoad(
    useCallback(async () => {
      if (!branch || !role) return undefined;
      const { branch: guard } = await getProtections({ tenant, repo: name }, branch);
      return { key: `${tenant}/${name}@${branch}`, guard };
    }, [tenant, name, branch, role]),
  );
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'protection', 'branch')) reload();
  });

  const guard = data?.key === `${tenant}/${name}@${branch ?? ''}` ? data.guard : undefined;
  const shut = guard?.protected && !guard.may_save && role !== 'viewer';
  const isDefault = branch === repo?.default_branch;
  useLayoutEffect(() => {
    closed.set(shut && branch ? { repo: fullName({ tenant, repo: name }), branch, isDefault } : undefined);
    return () => closed.set(undefined);
  }, [shut, tenant, name, branch, isDefault]);
  return guard;
}

/** Where a change would be refused, explains the way round and returns true. */
export function offerBranch(place: Place): boolean {
  const from = closedAt(place);
  if (from === undefined) return false;
  ask({
    title: `${from} is protected`,
    submit: 'Create branch',
    body: (
      <>
        <p>
          Changes reach {from} only through a change request. Make a branch, do this there, and then choose{' '}
          <strong>Propose this branch</strong>.
        </p>
        <Field label="Branch name" name="name" required hint={`It starts as a copy of ${from}.`} />
      </>
    ),
    async action({ text }) {
      const ref = text('name').trim();
      await createBranch(place, ref, from);
      const { route } = visit.value;
      if (route.page === 'repo') navigate(links.place({ ...route.place, ref }, route.view));
    },
  });
  return true;
}
