import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './Icon';

interface Props {
  icon: IconName;
  title: ComponentChildren;
  detail?: ComponentChildren;
  children?: ComponentChildren;
}

/** One line of a `ul.box` list. */
export function Row({ icon, title, detail, children }: Props) {
  return (
    <li class="row">
      <Icon name={icon} />
      <div class="grow">
        <span class="name">{title}</span>
        {detail && <div class="muted small">{detail}</div>}
      </div>
      {children}
    </li>
  );
}
