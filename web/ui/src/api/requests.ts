import type { Change, Place } from './files';
import { call, getList } from './http';
import { type RepoName, repoRoute } from './repos';

export type RequestState = 'open' | 'merged' | 'closed';
export type Verdict = 'approve' | 'changes';
export type MergeMethod = 'merge' | 'squash' | 'fast-forward';

export interface RequestName extends RepoName {
  id: number;
}

interface Deed {
  commit: string;
  user: string;
  time: string;
}

export interface Review extends Deed {
  verdict: Verdict;
  /** The branch has changed since. */
  void?: boolean;
}

export interface ChangeRequest extends RequestName {
  title: string;
  description: string;
  author: string;
  source: string;
  target: string;
  state: RequestState;
  reviewers: string[];
  reviews: Review[];
  created: string;
  updated: string;
  /** The source's tip. It is absent if the branch is gone. */
  commit?: string;
  comments: number;
  merged?: Deed & { method: MergeMethod; previous: string };
  reverted?: Deed;
}

/** A request, with what it would take to merge it, and what the caller may do. */
export interface Standing extends ChangeRequest {
  base?: string;
  target_commit?: string;
  ahead: number;
  behind: number;
  conflicts: string[];
  approvals: number;
  approvals_needed: number;
  methods: MergeMethod[];
  may_merge: boolean;
  may_edit: boolean;
  may_review: boolean;
  blockers: string[];
}

/** What a comment is on. Without a path, the whole request. */
export interface Anchor {
  path?: string;
  line?: number;
  side?: 'old' | 'new';
}

export interface Remark extends Anchor {
  id: string;
  author: string;
  time: string;
  text: string;
  verdict?: Verdict;
  /** The line has changed since. */
  outdated?: boolean;
  quote?: string;
}

export type Hunk = { same: string } | { source: string; target: string; base: string };

export interface FileConflict {
  path: string;
  reason: string;
  /** A side that deleted the file is absent. */
  source?: { path: string; size: number };
  target?: { path: string; size: number };
  hunks?: Hunk[];
}

export interface Tips {
  commit: string;
  target_commit?: string;
}

export type Resolution = { path: string } & (
  { side: 'source' | 'target' } | { hunks: ({ take: 'source' | 'target' | 'both' } | { text: string })[] }
);

export type Wording = Pick<ChangeRequest, 'title' | 'description' | 'reviewers'>;

const requestRoute = (name: RequestName) => `${repoRoute(name)}/requests/${name.id}`;

export const listRequests = (repo: RepoName, query: { state?: string; source?: string; cursor?: string }) =>
  call<{ requests: ChangeRequest[]; next?: string }>('GET', `${repoRoute(repo)}/requests`, { query });

export const listOwnRequests = () => call<Record<'waiting' | 'mine', ChangeRequest[]>>('GET', 'requests');

/** Who can be asked to review. */
export const listReviewers = (repo: RepoName) => getList<string>(`${repoRoute(repo)}/reviewers`, 'reviewers');

export const createRequest = (repo: RepoName, json: Wording & { source: string; target: string }) =>
  call<ChangeRequest>('POST', `${repoRoute(repo)}/requests`, { json });

/** Makes a branch with one change, and a request to merge it into the place's branch. */
export const createProposal = (place: Place, wording: Wording, change: Change & { content_base64: string }) =>
  call<ChangeRequest>('POST', `${repoRoute(place)}/proposals`, {
    json: { ...wording, target: place.ref, changes: [change] },
  });

export const getRequest = (name: RequestName) => call<Standing>('GET', requestRoute(name));

export const updateRequest = (name: RequestName, json: Partial<Wording> & { state?: RequestState }) =>
  call('PATCH', requestRoute(name), { json });

export const listRemarks = async (name: RequestName) =>
  (await call<{ comments: Remark[] }>('GET', `${requestRoute(name)}/comments`)).comments;

export const addRemark = (name: RequestName, json: Anchor & { text: string; commit?: string }) =>
  call('POST', `${requestRoute(name)}/comments`, { json });

export const deleteRemark = (name: RequestName, id: string) =>
  call('DELETE', `${requestRoute(name)}/comments/${id}`);

export const reviewRequest = (name: RequestName, json: { verdict: Verdict; commit: string; text: string }) =>
  call('POST', `${requestRoute(name)}/reviews`, { json });

export const listConflicts = (name: RequestName) =>
  call<Tips & { conflicts: FileConflict[] }>('GET', `${requestRoute(name)}/conflicts`);

/** Brings the target's changes into the request's branch. */
export const updateSource = (name: RequestName, json: Tips & { resolutions?: Resolution[] }) =>
  call<{ commit: string }>('POST', `${requestRoute(name)}/update`, { json });

export const mergeRequest = (
  name: RequestName,
  json: { method: string; commit: string; delete_branch: boolean },
) => call('POST', `${requestRoute(name)}/merge`, { json });

/** If asked to, or on a protected branch, it answers with a request of its own. */
export const revertRequest = (name: RequestName, propose = false) =>
  call<{ request?: ChangeRequest }>('POST', `${requestRoute(name)}/revert`, { json: { propose } });
