import { useCallback, useLayoutEffect, useRef } from 'preact/hooks';
import { unless } from '../../api/error';
import { type Place, stat } from '../../api/files';
import { fullName, getRepo, listRepos, type Repo } from '../../api/repos';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { correctAddress, visit } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { ownChanges } from '../../state/ownChanges';
import { useLoad } from '../../state/useLoad';
import { learnNameIn } from '../../state/user';

/** Changes a part of the page's address, unless the user has gone on from `place`. */
function redirect(place: Place, change: Partial<Place>): boolean {
  const { route } = visit.value;
  if (route.page !== 'repo' || route.place !== place) return false;
  correctAddress(links.place({ ...place, ...change }, route.view, route.params) + location.hash);
  return true;
}

/** Keeps the page on what it shows when its repository is renamed, or gets another default branch. */
async function stayOn(place: Place, last: Repo, present?: Repo): Promise<boolean> {
  if (present?.id === last.id) {
    const strays = !place.ref && !last.empty && present.default_branch !== last.default_branch;
    return strays && redirect(place, { ref: last.default_branch });
  }
  const name = (await listRepos(place.tenant)).find(({ id }) => id === last.id)?.name;
  return !!name && name !== place.repo && redirect(place, { repo: name });
}

/** Finds out what is at a place, and keeps that current. The answer names the visit that it is for. */
export function useLocated(place: Place, visitId: number) {
  const known = useRef<{ name: string; repo: Repo }>(undefined);

  const found = useLoad(
    useCallback(async () => {
      const name = fullName(place);
      const last = known.current?.name === name ? known.current.repo : undefined;
      const [present, entry, top] = await Promise.all([
        last ? unless(404, getRepo(place)) : getRepo(place),
        unless(404, stat(place)),
        place.path === '' ? undefined : unless(404, stat({ ...place, path: '' })),
        learnNameIn(place.tenant),
      ]);
      // The new address starts another load, which supersedes this one.
      if (last && (await stayOn(place, last, present))) return undefined;
      const repo = present ?? (await getRepo(place));
      known.current = { name, repo };
      const root = (place.path === '' ? entry : top) ?? null;
      const onBranch = root ? root.ref_type === 'branch' : repo.empty;
      return { visitId, place, repo, entry: entry ?? null, root, onBranch };
    }, [place, visitId]),
  );
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'file', 'folder', 'branch', 'repo')) found.reload();
  });
  useLayoutEffect(() => ownChanges.subscribe(found.reload), [found.reload]);

  const latest = useRef(found.data);
  latest.current = found.data ?? latest.current;
  return { ...found, data: latest.current };
}
