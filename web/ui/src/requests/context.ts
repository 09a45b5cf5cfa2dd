import type { Remark, Standing } from '../api/requests';

/** What every part of a request's page is given. */
export interface RequestContext {
  request: Standing;
  remarks: Remark[];
  me: string;
  isAdmin: boolean;
  writes: boolean;
  reload: () => void;
  /** Says that the user knows the branch as it is at a commit, having made it. */
  onSeen: (commit: string) => void;
}
