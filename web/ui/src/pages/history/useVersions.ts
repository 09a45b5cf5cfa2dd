import { useCallback } from 'preact/hooks';
import type { Place } from '../../api/files';
import { type Commit, listHistory } from '../../api/history';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { links } from '../../routing/routes';
import { usePages } from '../../state/usePages';

/** A listing that is fetched again whenever the repository's files change. */
export function useLivePages<P extends { next?: string }>(
  place: Place,
  fetchPage: (place: Place, cursor?: string) => Promise<P>,
) {
  const pages = usePages(useCallback((cursor?: string) => fetchPage(place, cursor), [place, fetchPage]));
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'file', 'folder', 'branch')) pages.reload();
  });
  return pages;
}

export const useVersions = (place: Place) => useLivePages(place, listHistory);

export const subjectOf = ({ message }: { message: string }) => message.trim().split('\n')[0] ?? '';

/** A commit, branch or tag, and what the file or folder was called there. */
export type Side = Pick<Commit, 'id' | 'path'>;

/** The address of a comparison. Without `older`, it shows what `newer` itself changed. */
export function compareLink(place: Place, older: Side | undefined, newer: Side): string {
  const renamed = (side?: Side) => (side?.path === place.path ? undefined : side?.path);
  return links.place(place, 'compare', {
    from: older?.id,
    to: newer.id,
    was: renamed(older),
    at: renamed(newer),
  });
}
