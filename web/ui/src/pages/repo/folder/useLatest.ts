import { useCallback, useEffect, useState } from 'preact/hooks';
import { getLatest, type Latest } from '../../../api/browse';
import type { Place } from '../../../api/files';
import { useLoad } from '../../../state/useLoad';

/** The last change of each entry in the folder with the id `id`. It fills in as the server goes back in time. */
export function useLatest(place: Place, id: string | undefined): Latest | undefined {
  const { data, reload } = useLoad(useCallback(() => getLatest(place), [place]));
  const [askedFor, setAskedFor] = useState(id);
  useEffect(() => {
    if (id !== askedFor || data?.complete === false) reload();
    setAskedFor(id);
  }, [id, askedFor, data, reload]);
  return data;
}
