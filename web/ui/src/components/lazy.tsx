import type { ComponentType } from 'preact';
import { ApiError } from '../api/error';
import { useLoad } from '../state/useLoad';
import { Loaded } from './Loaded';

/** A component whose code is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<ComponentType<P>>): ComponentType<P> {
  let Known: ComponentType<P> | undefined;
  const fetchCode = async () => {
    Known = await load().catch((): never => {
      throw new ApiError(0, { detail: 'This part of Cairn could not be loaded. Reload the page.' });
    });
    return true;
  };
  return function Lazy(props: P) {
    const code = useLoad(fetchCode);
    return Known ? <Known {...props} /> : <Loaded from={code}>{() => null}</Loaded>;
  };
}
