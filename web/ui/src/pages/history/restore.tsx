import { listWholeFolder } from '../../api/browse';
import { ApiError, toApiError } from '../../api/error';
import { type Change, commit as makeCommit, type Place } from '../../api/files';
import type { Commit } from '../../api/history';
import { ask } from '../../components/Dialog';
import { Time } from '../../components/Time';
import { shortId } from '../../format';
import { baseName } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import type { RepoContext } from '../repo/context';
import { offerBranch } from '../../workflow/guard';

/** A change needs a path, so a whole repository is restored by the entries of its top folder that differ. */
async function changesOfTop(place: Place, seen: string, commit: string): Promise<Change[]> {
  const list = async (ref: string) =>
    new Map((await listWholeFolder({ ...place, ref })).map((entry) => [entry.name, entry]));
  const [now, then] = await Promise.all([list(seen), list(commit)]);
  const changes: Change[] = [];
  for (const [path, { id, type }] of now) {
    if (then.get(path)?.type === type) continue;
    changes.push({ op: 'delete', path, if_match: id });
    now.delete(path);
  }
  for (const [path, { id }] of then) {
    if (now.get(path)?.id !== id) changes.push({ op: 'restore', path, commit, if_match: now.get(path)?.id });
  }
  return changes;
}

function explain(error: unknown): never {
  if (![412, 428].includes(toApiError(error).status)) throw error;
  throw new ApiError(412, {
    detail: 'Somebody has just changed this, so nothing was restored. Cancel, have a look, and try again.',
  });
}

/** Offers to bring back what was at `from` in `commit`, in place of the version on screen and of no later one. */
export function askRestore({ place, entry }: RepoContext, commit: Commit, from: string): void {
  if (offerBranch(place)) return;
  const { path, repo } = place;
  ask({
    title: path === '' ? `Restore all of ${repo}?` : `Restore ${baseName(path)}?`,
    submit: 'Restore',
    body: (
      <p>
        It goes back to how {commit.author} left it <Time value={commit.time} />
        {entry?.type === 'dir' && ', without the files that were added since'}. Later versions stay in the
        history.
      </p>
    ),
    async action() {
      const changes: Change[] =
        path === '' && entry
          ? await changesOfTop(place, entry.commit, commit.id)
          : [{ op: 'restore', path, from, commit: commit.id, if_match: entry?.id }];
      const message = `Restore ${path || 'all files'} to ${shortId(commit.id)}`;
      if (changes.length > 0) await makeCommit(place, message, ...changes).catch(explain);
      navigate(links.place(place));
    },
  });
}
