import { useLayoutEffect } from 'preact/hooks';

const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Up and Down move between the search field, a suggestion, and the names and lines of the results. */
export function useArrowKeys(): void {
  useLayoutEffect(() => {
    const move = (event: KeyboardEvent) => {
      const step = steps[event.key];
      if (!step || event.isComposing || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)
        return;
      const stops = [
        ...document.querySelectorAll<HTMLElement>(
          '[role=search] input, .search-status, .suggestion a, .hit a',
        ),
      ];
      const at = stops.findIndex((stop) => stop === event.target);
      if (at < 0) return;
      const onward = step > 0 ? stops.slice(at + 1) : stops.slice(0, at).reverse();
      const next = onward.find((stop) => stop.tabIndex >= 0);
      if (next) event.preventDefault();
      next?.focus();
    };
    addEventListener('keydown', move);
    return () => removeEventListener('keydown', move);
  }, []);
}
