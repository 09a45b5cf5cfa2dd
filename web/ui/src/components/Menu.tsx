import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, type IconName } from './Icon';

interface Props {
  /** What a screen reader calls the button. */
  label: string;
  /** Without it, the button shows only three dots. */
  text?: string;
  icon?: IconName;
  align?: 'start' | 'end';
  /** Links and buttons. They are rendered only while the menu is open. */
  children: ComponentChildren;
}

export function Menu({ label, text, icon = 'more', align = 'end', children }: Props) {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);

  useLayoutEffect(() => {
    if (!open) return;
    root.current?.querySelector('.menu-items')?.scrollIntoView({ block: 'nearest' });
    const listening = new AbortController();
    const closeIfOutside = ({ target }: Event) => {
      if (target instanceof Node && !root.current?.contains(target)) setOpen(false);
    };
    addEventListener('pointerdown', closeIfOutside, { signal: listening.signal });
    addEventListener('focusin', closeIfOutside, { signal: listening.signal });
    return () => listening.abort();
  }, [open]);

  const close = () => {
    // The chosen item may have put the keyboard somewhere else.
    const { activeElement, body } = document;
    if (activeElement === body || root.current?.contains(activeElement)) button.current?.focus();
    setOpen(false);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (!open) return;
    if (event.key === 'Escape') {
      event.preventDefault();
      close();
    }
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    const stops = [...(root.current?.querySelectorAll<HTMLElement>('a, button, input') ?? [])];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    stops.at((at + (event.key === 'ArrowDown' ? 1 : -1)) % stops.length)?.focus();
  };

  return (
    <div class="menu" ref={root} onKeyDown={onKeyDown}>
      <button
        ref={button}
        class={text ? undefined : 'quiet'}
        aria-label={label}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name={icon} />
        {text && <span class="clip">{text}</span>}
        {text && <Icon name="caret" />}
      </button>
      {open && (
        <div
          class={`menu-items ${align}`}
          onClick={({ target }) => {
            if (!(target instanceof HTMLInputElement)) close();
          }}
        >
          {children}
        </div>
      )}
    </div>
  );
}
