import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Place } from '../api/files';
import type { RepoName } from '../api/repos';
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
  const draft = all[key] ?? all[lastKey.current];

  /** For when the server has `draft`. If more was typed meanwhile, `keep` says what stays. Returns that. */
  const sent = (keep: (typed: Unsent, sent: string) => Unsent) => {
    const now = unsent.value[lastKey.current];
    const rest = now && now.text !== draft?.text ? keep(now, draft?.text ?? '') : undefined;
    set(rest);
    return rest;
  };
  return [draft, set, sent] as const;
}

/** What was typed after a new comment begins the next. */
export const nextComment = ({ text }: Unsent, sent: string): Unsent => ({
  text: text.startsWith(sent) ? text.slice(sent.length).trimStart() : text,
});

/** The paths and fields of a repository that have unsent text. */
export function unsentIn({ tenant, repo }: RepoName): [path: string, field: string][] {
  return Object.entries(unsent.value).flatMap(([key, value]) => {
    const [user, itsTenant, itsRepo, , path = '', field = ''] = JSON.parse(key) as string[];
    const isHere = user === currentUser.value?.name && itsTenant === tenant && itsRepo === repo;
    return value && isHere ? [[path, field]] : [];
  });
}
