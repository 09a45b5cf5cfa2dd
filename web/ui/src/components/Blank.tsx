import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './Icon';

/** Stands where there is nothing to show, and says what can be done about it. */
export function Blank({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="box blank">
      <Icon name={icon} />
      <p class="blank-title">{title}</p>
      {children}
    </div>
  );
}
