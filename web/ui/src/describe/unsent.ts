import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Place } from '../api/files';
import { useStore } from '../state/store';
import { stored } from '../state/stored';
import { currentUser } from '../state/user';

export interface Unsent {
  text: string;
  /** The version of the description that the text began from. */
  version?: number;
}

const unsent = stored<Record<string, Unsent | undefined>>('unsent-notes', {});

/** Text that is being typed about a place. It outlasts the page, and follows an open file that moves. */
export function useUnsent({ tenant, repo, ref, path }: Place, field: string) {
  const key = JSON.stringify([currentUser.value?.name, tenant, repo, ref, path, field]);
  const lastKey = useRef(key);
  useLayoutEffect(() => {
    const { [lastKey.current]: moved, ...others } = unsent.value;
    if (lastKey.current !== key && moved) unsent.set({ ...others, [key]: moved });
    lastKey.current = key;
  }, [key]);

  const all = useStore(unsent);
  const set = (value: Unsent | undefined) => unsent.set({ ...unsent.value, [lastKey.current]: value });
  return [all[key] ?? all[lastKey.current], set] as const;
}
