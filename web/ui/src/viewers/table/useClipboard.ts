import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

/** Copies and pastes while `grid` has the focus. Browsers send these events to the selection, wherever it is. */
export function useClipboard(
  grid: RefObject<HTMLElement | null>,
  value: string,
  onPaste?: (text: string) => void,
): void {
  useLayoutEffect(() => {
    const listening = new AbortController();
    const listen = (event: ClipboardEvent) => {
      if (document.activeElement !== grid.current) return;
      event.preventDefault();
      if (event.type === 'copy') event.clipboardData?.setData('text/plain', value);
      else onPaste?.(event.clipboardData?.getData('text/plain') ?? '');
    };
    document.addEventListener('copy', listen, { signal: listening.signal });
    document.addEventListener('paste', listen, { signal: listening.signal });
    return () => listening.abort();
  }, [grid, value, onPaste]);
}
