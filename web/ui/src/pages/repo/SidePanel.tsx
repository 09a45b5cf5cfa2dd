import type { ComponentChildren } from 'preact';
import { Modal } from '../../components/Dialog';
import { IconButton } from '../../components/IconButton';
import type { Panel } from './usePanel';

interface Props {
  panel: Panel;
  side: 'start' | 'end';
  title: string;
  children: ComponentChildren;
}

export function SidePanel({ panel, side, title, children }: Props) {
  if (!panel.open) return null;
  if (panel.floats) {
    return (
      <Modal title={title} class={`side-panel ${side}`} onClose={panel.toggle} lightDismiss>
        <IconButton icon="x" label="Close" onClick={panel.toggle} />
        {children}
      </Modal>
    );
  }
  return (
    <aside class={`side-panel ${side}`} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </aside>
  );
}
