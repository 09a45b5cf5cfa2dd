import { dropRequest, handOver, type Lock } from '../api/locks';
import type { RepoName } from '../api/repos';
import { Notice } from '../components/Notice';
import { documents } from '../editor/documents';
import { useStore } from '../state/store';
import { nameIn } from '../state/user';
import { useMustPropose } from '../workflow/guard';
import { attempt, placeOf } from './actions';
import { useLocks } from './useLocks';

/** Tells the user who is waiting for one of their locks in a repository. */
export function LockRequests({ repo }: { repo: RepoName }) {
  const mine = useLocks(repo).filter(({ owner }) => owner === nameIn(repo.tenant));
  // A user may hold one path several times, and a hand-over ends all of those.
  const waiting = new Map(
    mine.flatMap((lock) =>
      (lock.requests ?? []).map(({ user }) => [`${user}/${lock.ref}:${lock.path}`, { lock, user }] as const),
    ),
  );
  return (
    <>
      {[...waiting].map(([key, request]) => (
        <Request key={key} repo={repo} {...request} />
      ))}
    </>
  );
}

function Request({ repo, lock, user }: { repo: RepoName; lock: Lock; user: string }) {
  const place = placeOf(repo, lock);
  const open = useStore(documents).find(({ session }) => session.id === lock.hold);
  const session = open?.session;
  const dirty = session?.state.value.dirty;
  const saves = !useMustPropose(open?.place ?? place) && dirty;
  const message = lock.requests?.find((request) => request.user === user)?.message;

  const give = (save: boolean) => {
    const steps = async () => {
      // If the save fails, the editor says why, and the lock stays.
      if (save && !(await session?.save({ keepLock: true }))) return;
      void session?.sendDraft();
      await handOver(place, user);
    };
    attempt(repo, 'The lock was not handed over', steps());
  };

  return (
    <Notice
      tone="warning"
      icon="person"
      actions={
        <>
          <button onClick={() => attempt(repo, 'The request is still open', dropRequest(place, user))}>
            Decline
          </button>
          <button class={saves ? undefined : 'primary'} onClick={() => give(false)}>
            Hand over
          </button>
          {saves && (
            <button class="primary" onClick={() => give(true)}>
              Save and hand over
            </button>
          )}
        </>
      }
    >
      <strong>{user}</strong> asks for the lock on <span class="name">{lock.path}</span>
      {message ? `: “${message}”` : '.'} {dirty && 'What you do not save stays as your draft.'}
    </Notice>
  );
}
