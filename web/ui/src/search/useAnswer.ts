import { useCallback, useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import type { Answer } from '../api/search';
import { type Load, useLoad } from '../state/useLoad';

const catchUpMs = 1500;
const timeoutMs = 60_000;

/**
 * Asks the index, and again for as long as it is behind. When `ask` changes, the earlier request is
 * aborted, which stops its work on the server.
 */
export function useAnswer<T extends Answer>(ask: (signal: AbortSignal) => Promise<T>): Load<T> {
  const question = useMemo(() => ({ ask, outdated: new AbortController() }), [ask]);
  const answer = useLoad(
    useCallback(
      () => question.ask(AbortSignal.any([question.outdated.signal, AbortSignal.timeout(timeoutMs)])),
      [question],
    ),
  );
  useLayoutEffect(() => () => question.outdated.abort(), [question]);

  const { data, reload } = answer;
  useEffect(() => {
    if (!data?.behind) return undefined;
    const again = () => {
      if (!document.hidden) reload();
    };
    const timer = setInterval(again, catchUpMs);
    return () => clearInterval(timer);
  }, [data, reload]);
  return answer;
}
