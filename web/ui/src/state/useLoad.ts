import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, toApiError } from '../api/error';

export interface Load<T> {
  /** The last answer. It stays while a newer one is on its way, and when that fails. */
  data?: T;
  error?: ApiError;
  reload: () => void;
}

/** Runs `load` whenever it changes. A burst of reloads costs one running request and one more after it. */
export function useLoad<T>(load: () => Promise<T>): Load<T> {
  const [result, setResult] = useState<Omit<Load<T>, 'reload'>>({});
  const start = useRef<() => void>(undefined);

  useLayoutEffect(() => {
    let current = true;
    let running = false;
    let wanted = false;
    const run = async () => {
      wanted = true;
      if (running) return;
      running = true;
      while (wanted && current) {
        wanted = false;
        const outcome = await load().then(
          (data) => ({ data, error: undefined }),
          (error: unknown) => ({ error: toApiError(error) }),
        );
        setResult((last) => (current ? { ...last, ...outcome } : last));
      }
      running = false;
    };
    start.current = () => void run();
    start.current();
    return () => {
      current = false;
    };
  }, [load]);

  return { ...result, reload: useCallback(() => start.current?.(), []) };
}
