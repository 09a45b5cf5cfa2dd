import type { RepoName } from '../api/repos';
import type { Anchor, ChangeRequest, RequestName, RequestState } from '../api/requests';
import type { IconName } from '../components/Icon';
import { links } from '../routing/routes';

export type RequestTab = 'files' | 'conflicts';

export const requestLink = ({ tenant, repo, id }: RequestName, tab?: RequestTab) =>
  links.place({ tenant, repo, path: '' }, 'requests', { id: String(id), tab });

export const requestsLink = ({ tenant, repo }: RepoName, state?: string) =>
  links.place({ tenant, repo, path: '' }, 'requests', { state });

export const stateIcons: Record<RequestState, IconName> = {
  open: 'request',
  merged: 'merge',
  closed: 'requestClosed',
};

/** Where a request stands, in a word or two, and the tone of its badge. */
export function statusOf({ state, reviews, reverted }: ChangeRequest): [text: string, tone: string] {
  if (state === 'merged') return reverted ? ['Reverted', ''] : ['Merged', 'success'];
  if (state === 'closed') return ['Closed', ''];
  const verdicts = reviews.filter((review) => !review.void).map(({ verdict }) => verdict);
  if (verdicts.includes('changes')) return ['Changes asked for', 'error'];
  return verdicts.includes('approve') ? ['Approved', 'success'] : ['Waiting for review', 'warning'];
}

export const placeOf = ({ path = '', line }: Anchor) => (line ? `${path}, line ${line}` : path);
