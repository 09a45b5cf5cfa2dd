import type { ButtonHTMLAttributes } from 'preact';
import { Icon, type IconName } from './Icon';

type Props = ButtonHTMLAttributes & { icon: IconName; label: string };

export function IconButton({ icon, label, ...button }: Props) {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}
