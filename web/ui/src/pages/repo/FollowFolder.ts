import { useLayoutEffect, useState } from 'preact/hooks';
import { useRepoSignals } from '../../events/subscribe';
import { isOn } from '../../events/types';
import { correctAddress } from '../../routing/navigation';
import { links } from '../../routing/routes';
import type { RepoContext } from './context';
import { folderAfterMove } from './names';

/** Keeps the page on a folder that is moved. Events tell only of its files, so its new path is inferred. */
export function FollowFolder({ repo, place, entry, view, params }: RepoContext) {
  const [moved, setMoved] = useState<{ from: string; to: string; commit?: string }>();

  useRepoSignals(place, (signal) => {
    if (signal.kind !== 'event' || !isOn(signal, place.ref ?? repo.default_branch)) return;
    const { from, path, commit } = signal.event;
    if (!commit || commit === moved?.commit) return;
    const to = from && path ? folderAfterMove(place.path, from, path) : undefined;
    if (to) setMoved({ from: place.path, to, commit });
    else if (entry) setMoved(undefined);
  });

  useLayoutEffect(() => {
    if (!entry && moved?.from === place.path)
      correctAddress(links.place({ ...place, path: moved.to }, view, params));
  }, [entry, moved, place, view, params]);
  return null;
}
