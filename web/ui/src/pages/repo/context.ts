import type { User } from '../../api/accounts';
import type { Place, Stat } from '../../api/files';
import type { Repo } from '../../api/repos';
import type { Guard } from '../../api/workflow';
import type { Params, RepoView } from '../../routing/routes';

/** What every view of a repository is given. */
export interface RepoContext {
  /** Has the name that the tenant's cell knows them by. */
  user: User;
  repo: Repo;
  place: Place;
  view?: RepoView;
  params: Params;
  /** What is at the place now; null if nothing is. */
  entry: Stat | null;
  /** The top folder; null if the repository is empty, or has no such branch. */
  root: Stat | null;
  /** The place is on a branch rather than on a tag or commit. */
  onBranch: boolean;
  writable: boolean;
  /** The branch's protection, once that is known. */
  guard?: Guard;
}
