import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './Icon';

const icons = { info: 'info', success: 'check', warning: 'alert', error: 'alert' } as const;

interface Props {
  tone: keyof typeof icons;
  icon?: IconName;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone, icon = icons[tone], actions, children }: Props) {
  return (
    <div class={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon name={icon} />
      <div class="grow">{children}</div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error?: Error; retry?: () => void }) {
  if (!error) return null;
  return (
    <Notice tone="error" actions={retry && <button onClick={retry}>Try again</button>}>
      {error.message}
    </Notice>
  );
}
