import { useEffect } from 'preact/hooks';

/** Keeps current what no event announces: now and then while the tab is in sight, and on coming back to it. */
export function useRefresh(reload: () => void, everyMs = 15_000): void {
  useEffect(() => {
    const refresh = () => {
      if (!document.hidden) reload();
    };
    const timer = setInterval(refresh, everyMs);
    document.addEventListener('visibilitychange', refresh);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [reload, everyMs]);
}
