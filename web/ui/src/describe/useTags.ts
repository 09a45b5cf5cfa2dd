import { useCallback } from 'preact/hooks';
import type { Place } from '../api/files';
import { listTags } from '../api/notes';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { useLoad } from '../state/useLoad';

/** The live tags under a folder. Only a branch has any. */
export function useTags(folder: Place, onBranch: boolean) {
  const tags = useLoad(useCallback(async () => (onBranch ? listTags(folder) : []), [folder, onBranch]));
  useRepoSignals(folder, (signal) => {
    if (isAbout(signal, 'tag', 'branch') || (tags.data?.length && isAbout(signal, 'file', 'folder')))
      tags.reload();
  });
  return tags;
}
