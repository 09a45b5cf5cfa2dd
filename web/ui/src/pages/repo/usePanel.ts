import { useLayoutEffect, useState } from 'preact/hooks';
import { type Store, useStore } from '../../state/store';

export interface Panel {
  open: boolean;
  /** The window is too narrow for the panel, so it lies over the page. */
  floats: boolean;
  toggle: () => void;
}

/** A side panel. Where it fits, `wanted` remembers whether it is open; elsewhere it opens for one visit. */
export function usePanel(wanted: Store<boolean>, minWidth: string, visitId: number): Panel {
  const [room] = useState(() => matchMedia(`(min-width: ${minWidth})`));
  const [fits, setFits] = useState(room.matches);
  const [openedAt, setOpenedAt] = useState<number>();
  const docked = useStore(wanted);

  useLayoutEffect(() => {
    const update = () => setFits(room.matches);
    room.addEventListener('change', update);
    return () => room.removeEventListener('change', update);
  }, [room]);

  const open = fits ? docked : openedAt === visitId;
  return {
    open,
    floats: !fits,
    toggle: () => (fits ? wanted.set(!open) : setOpenedAt(open ? undefined : visitId)),
  };
}
