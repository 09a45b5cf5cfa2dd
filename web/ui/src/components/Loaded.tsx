import type { ComponentChildren } from 'preact';
import { readsHeldBack } from '../api/http';
import { useStore } from '../state/store';
import type { Load } from '../state/useLoad';
import { Failure } from './Notice';

interface Props<T> {
  from: Load<T> & { more?: () => void };
  children: (data: T) => ComponentChildren;
}

export function Loading() {
  const held = useStore(readsHeldBack) > 0;
  return <p class="loading">{held ? 'Too many requests at the moment. Waiting for a turn…' : 'Loading…'}</p>;
}

/** Shows what was loaded, why loading failed, and a button for the next page if there is one. */
export function Loaded<T>({ from: { data, error, reload, more }, children }: Props<T>) {
  return (
    <>
      <Failure error={error} retry={reload} />
      {data === undefined ? !error && <Loading /> : <>{children(data)}</>}
      {more && (
        <button class="show-more" onClick={more}>
          Show more
        </button>
      )}
    </>
  );
}
