import { useCallback, useRef, useState } from 'preact/hooks';
import { type Load, useLoad } from './useLoad';

export interface Pages<P> extends Load<P[]> {
  /** Loads one more page; absent on the last. */
  more?: () => void;
}

/** A listing that grows page by page. Reloading fetches as many pages as are shown. */
export function usePages<P extends { next?: string }>(fetchPage: (cursor?: string) => Promise<P>): Pages<P> {
  const [count, setCount] = useState(1);
  const fetched = useRef<P[]>([]);

  const { data, error, reload } = useLoad(
    useCallback(async () => {
      const pages = [...fetched.current];
      const startedFrom = fetched.current;
      while (pages.length < count && (pages.length === 0 || pages.at(-1)?.next)) {
        pages.push(await fetchPage(pages.at(-1)?.next));
      }
      if (fetched.current === startedFrom) fetched.current = pages;
      return pages;
    }, [fetchPage, count]),
  );

  return {
    data,
    error,
    more: data?.at(-1)?.next ? () => setCount(data.length + 1) : undefined,
    reload: useCallback(() => {
      fetched.current = [];
      reload();
    }, [reload]),
  };
}
