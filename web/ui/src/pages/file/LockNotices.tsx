import { useState } from 'preact/hooks';
import type { Place } from '../../api/files';
import { dropRequest, type Lock, requestLock, takeLock } from '../../api/locks';
import { Notice } from '../../components/Notice';
import { Time } from '../../components/Time';
import type { OpenDocument } from '../../editor/documents';
import { useRepoSignals } from '../../events/subscribe';
import { askTake, attempt, release } from '../../locks/actions';
import { doorOf, downloadClaim, isDownload } from '../../locks/describe';
import { samePath } from '../../paths';
import type { RepoContext } from '../repo/context';
import { askNewVersion } from './transfers';

interface Props extends RepoContext {
  at: Required<Place>;
  /** The locks that guard the file. */
  locks: Lock[];
  open?: OpenDocument;
  /** It is not known yet if the file can be edited here, which decides the kind of lock to ask for. */
  opening: boolean;
}

/** Says who has the file locked and through which door, and offers the ways to get it or to let it go. */
export function LockNotices(props: Props) {
  const { locks, user, open, onBranch } = props;
  const state = open?.session.state.value;
  // The editor takes typing a moment after a lock has ended. Until then, its notice must not invite any.
  const blocking = onBranch && state?.encoding ? state.lockedBy : undefined;
  const other = locks.find(({ owner }) => owner !== user.name) ?? blocking;
  // The hold that goes with a restored draft is that of the session before, which needs no explaining.
  const explained = [open?.session.id, state?.restored?.id];
  const own = locks.filter(({ owner, hold }) => owner === user.name && !explained.includes(hold));
  return (
    <>
      {other && <Others key={other.owner} {...props} lock={other} />}
      {own.map((lock) => (
        <Own key={`${lock.hold}/${lock.ref}:${lock.path}`} {...props} lock={lock} />
      ))}
    </>
  );
}

function Others({ at, lock, open, opening, user, repo, writable }: Props & { lock: Lock }) {
  const [declined, setDeclined] = useState(false);
  const waiting = !!lock.requests?.some((request) => request.user === user.name);
  useRepoSignals(at, (signal) => {
    if (signal.kind !== 'event' || !waiting) return;
    const { topic, actor, hold } = signal.event;
    if (topic.endsWith('.withdraw') && hold === lock.hold && actor === lock.owner) setDeclined(true);
  });

  // Text is edited here, under the editor's own hold. Any other file is edited after a download.
  const state = open?.session.state.value;
  const keeper = state?.encoding ? open?.session.lock : undefined;
  const ask = () => {
    setDeclined(false);
    attempt(at, 'The request was not sent', keeper?.ask() ?? requestLock(at, downloadClaim));
  };
  const take = () => askTake(at, lock, () => keeper?.take() ?? takeLock(at, downloadClaim, { force: true }));

  const advice = () => {
    if (waiting) return `You have asked ${lock.owner} to hand it over.`;
    if (declined) return `${lock.owner} wants to keep it for now.`;
    if (state?.dirty) return 'Your text is kept as a draft, and you can save it once the lock is free.';
    return writable ? 'You can edit as soon as the lock is free.' : '';
  };
  const actions = (
    <>
      {repo.role === 'admin' && (
        <button disabled={opening} onClick={take}>
          Take the lock
        </button>
      )}
      <button
        disabled={opening}
        onClick={waiting ? () => attempt(at, 'The request is still open', dropRequest(at)) : ask}
      >
        {waiting ? 'Stop asking' : 'Ask for the lock'}
      </button>
    </>
  );
  return (
    <Notice tone="warning" icon="lock" actions={writable && actions}>
      <strong>Locked by {lock.owner}</strong> <Origin lock={lock} path={at.path} /> {advice()}
    </Notice>
  );
}

function Own({ at, lock, entry, writable }: Props & { lock: Lock }) {
  const actions = (
    <>
      {samePath(lock.path, at.path) && <button onClick={() => release(at, lock)}>Release the lock</button>}
      {isDownload(lock) && entry && (
        <button class="primary" onClick={() => askNewVersion(at, entry)}>
          Upload new version
        </button>
      )}
    </>
  );
  return (
    <Notice tone="info" icon="lock" actions={writable && actions}>
      <strong>Locked by you</strong> <Origin lock={lock} path={at.path} />{' '}
      {isDownload(lock)
        ? 'It stays locked until you upload a new version or release it.'
        : lock.door === 'web' && 'You are editing it in another window.'}
    </Notice>
  );
}

function Origin({ lock, path }: { lock: Lock; path: string }) {
  return (
    <span>
      <Time value={lock.since} /> through {doorOf(lock)}
      {!samePath(lock.path, path) && `, with all of ${lock.path}`}
      {lock.comment ? `: “${lock.comment}”` : '.'}
    </span>
  );
}
