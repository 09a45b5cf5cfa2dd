import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Up to this many rows are all drawn, so that the browser's own find sees them. */
const fewRows = 200;
/** The drawn range moves this many rows at a time, and reaches as far beyond the screen. */
const step = 20;

/**
 * Picks the rows of a long list that are near the screen. The list takes `ref` and `style`, and gives each
 * row the height `--row`.
 */
export function useWindow<T>(rows: T[]) {
  const ref = useRef<HTMLUListElement>(null);
  const [from, setFrom] = useState(0);
  const [to, setTo] = useState(3 * step);
  const count = rows.length;

  useLayoutEffect(() => {
    if (count <= fewRows) return;
    const measure = () => {
      const { top = 0, height = 0 } = ref.current?.getBoundingClientRect() ?? {};
      if (height === 0) return;
      const stepsAt = (y: number) => (((y - top) / height) * count) / step;
      setFrom(Math.max(0, Math.floor(stepsAt(0)) - 1) * step);
      setTo(Math.max(1, Math.ceil(stepsAt(innerHeight)) + 1) * step);
    };
    const listening = new AbortController();
    addEventListener('scroll', measure, { capture: true, passive: true, signal: listening.signal });
    addEventListener('resize', measure, { signal: listening.signal });
    measure();
    return () => listening.abort();
  }, [count]);

  const first = count <= fewRows ? 0 : Math.min(from, count);
  return {
    ref,
    first,
    drawn: count <= fewRows ? rows : rows.slice(first, to),
    style: {
      height: `calc(var(--row) * ${count})`,
      paddingTop: `calc(var(--row) * ${first})`,
      overflowAnchor: 'none',
    },
  };
}
