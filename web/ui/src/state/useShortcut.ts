import { useLayoutEffect, useRef } from 'preact/hooks';

const takesKeys = 'input:not([type=checkbox]), textarea, select, [contenteditable], .fills, .file-page';

/** Runs `action` on a key: "t" wherever nothing is being typed, "Mod+p" with Ctrl or ⌘ anywhere. */
export function useShortcut(shortcut: string, action: () => void): void {
  const latest = useRef(action);
  latest.current = action;

  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const modified = event.ctrlKey || event.metaKey;
      if (`${modified ? 'Mod+' : ''}${event.key}` !== shortcut || event.altKey || event.defaultPrevented)
        return;
      const typing = event.target instanceof Element && event.target.closest(takesKeys);
      if ((typing && !modified) || document.querySelector('dialog[open]')) return;
      event.preventDefault();
      latest.current();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [shortcut]);
}
