import { useCallback, useEffect } from 'preact/hooks';
import { getLatest, type Latest } from '../../../api/browse';
import type { Place } from '../../../api/files';
import { useLoad } from '../../../state/useLoad';

const retryMs = 5000;

/** The last change of each entry in the folder with the id `id`. It fills in as the server goes back in time. */
export function useLatest(place: Place, id: string | undefined): Latest | undefined {
  const { data, error, reload } = useLoad(
    useCallback(async () => (id ? getLatest(place) : undefined), [place, id]),
  );
  useEffect(() => {
    const timer = error || data?.complete === false ? setTimeout(reload, error ? retryMs : 0) : undefined;
    return () => clearTimeout(timer);
  }, [data, error, reload]);
  return data;
}
