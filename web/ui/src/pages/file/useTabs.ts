/** What becomes of tabs and their documents when the strip comes on screen and goes off it. */

import { useCallback, useLayoutEffect } from 'preact/hooks';
import type { Draft } from '../../api/drafts';
import { unless } from '../../api/error';
import { type Place, stat } from '../../api/files';
import { documents, findDocument, leaveDocuments, sameBranch } from '../../editor/documents';
import { allDrafts } from '../../editor/unsent';
import { samePath } from '../../paths';
import { visit } from '../../routing/navigation';
import { useLoad } from '../../state/useLoad';
import { removeTab, tabs } from './tabs';

/** The next page may be another file's, which is known only once it has loaded. */
const loadMs = { unknownPath: 1_000, tab: 15_000 };
let leaving: ReturnType<typeof setTimeout> | undefined;
/** The strip that has followed its files' events ever since it last looked for them. */
let checked: string | undefined;

function leave(): void {
  checked = undefined;
  void leaveDocuments();
}

/** Documents keep their locks for as long as their tabs are on screen. */
export function useDocumentsStay(strip: string, { tenant, repo, ref }: Required<Place>): void {
  useLayoutEffect(() => {
    clearTimeout(leaving);
    for (const open of documents.value) {
      if (!sameBranch(open.place, { tenant, repo, ref, path: '' })) void open.leave();
    }
    return () => {
      const { route } = visit.value;
      const path = route.page === 'repo' && (route.view ?? 'new') === 'new' ? route.place.path : '';
      if (path === '') leave();
      else leaving = setTimeout(leave, tabs.value[strip]?.includes(path) ? loadMs.tab : loadMs.unknownPath);
    };
  }, [strip, tenant, repo, ref]);
}

/** Finds the drafts of tabs whose documents are not open, and removes those tabs that have neither draft nor file. */
export function useClosedTabs(
  strip: string,
  { tenant, repo, ref, path: current }: Required<Place>,
): Draft[] | undefined {
  const look = useCallback(async () => {
    const at = (path: string) => ({ tenant, repo, ref, path });
    const closed = (tabs.value[strip] ?? []).filter(
      (path) => !samePath(path, current) && !findDocument(at(path)),
    );
    const drafts = closed.length > 0 ? await allDrafts({ tenant, repo, ref }) : [];
    const doubtful =
      checked === strip ? [] : closed.filter((path) => !drafts.some((draft) => samePath(draft.path, path)));
    checked = strip;
    await Promise.all(
      doubtful.map(async (path) => {
        if (!(await unless(404, stat(at(path))))) removeTab(strip, path);
      }),
    );
    return drafts;
  }, [strip, tenant, repo, ref, current]);
  return useLoad(look).data;
}
