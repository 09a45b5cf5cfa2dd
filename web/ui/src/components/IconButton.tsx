import type { AnchorHTMLAttributes, ButtonHTMLAttributes } from 'preact';
import { Icon, type IconName } from './Icon';

interface Face {
  icon: IconName;
  label: string;
}

export function IconButton({ icon, label, ...button }: ButtonHTMLAttributes & Face) {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}

export function IconLink({ icon, label, ...link }: AnchorHTMLAttributes & Face) {
  return (
    <a class="button quiet" aria-label={label} title={label} {...link}>
      <Icon name={icon} />
    </a>
  );
}
