import { useCallback } from 'preact/hooks';
import type { Place } from '../api/files';
import { lookElsewhere } from '../api/workflow';
import { Notice } from '../components/Notice';
import { useRepoSignals } from '../events/subscribe';
import { isAbout, type Signal } from '../events/types';
import { covers } from '../paths';
import { requestLink } from '../requests/words';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';

function concerns(signal: Signal, at: Required<Place>): boolean {
  if (signal.kind !== 'event' || isAbout(signal, 'branch', 'request')) return true;
  const { path, from, ref } = signal.event;
  if (isAbout(signal, 'lock') && ref === at.ref) return false;
  return (
    isAbout(signal, 'file', 'lock') && [path, from].some((changed) => changed && covers(changed, at.path))
  );
}

/** Warns that a file is locked or changed on other branches, before work on it begins here. */
export function Elsewhere({ at, me }: { at: Required<Place>; me: string }) {
  const { tenant, repo, path, ref } = at;
  const { data, reload } = useLoad(
    useCallback(() => lookElsewhere({ tenant, repo, path, ref }), [tenant, repo, path, ref]),
  );
  useRepoSignals(at, (signal) => {
    if (concerns(signal, at)) reload();
  });
  if (!data || data.locks.length + data.changes.length === 0) return null;

  const on = (branch: string, gone?: boolean) => (
    <a href={links.place({ ...at, ref: branch }, gone ? 'history' : undefined)}>{branch}</a>
  );
  const locks = new Map(data.locks.map((lock) => [`${lock.owner} ${lock.ref}`, lock]));
  return (
    <Notice tone="warning" icon="branch">
      {[...locks].map(([key, lock]) => (
        <span key={key}>
          Locked by {lock.owner === me ? 'you' : lock.owner} on {on(lock.ref)}.{' '}
        </span>
      ))}
      {data.changes.map(({ branch, deleted, request, title }) => (
        <span key={branch}>
          {deleted ? 'Deleted or moved' : 'Changed'} on {on(branch, deleted)}
          {request && (
            <>
              , for <a href={requestLink({ tenant, repo, id: request })}>{title}</a>
            </>
          )}
          .{' '}
        </span>
      ))}
      {data.more && 'There are more. '}
      If you change it here too, someone may have to choose between the two.
    </Notice>
  );
}
