import type { ComponentChildren } from 'preact';
import { useTitle } from '../state/useTitle';

interface Props {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, actions, children }: Props) {
  useTitle(title);
  return (
    <div class="page">
      <div class="bar">
        <h1 class="grow">{title}</h1>
        {actions}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, actions, children }: Props) {
  return (
    <section class="stack" aria-label={title}>
      <div class="bar">
        <h2 class="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}
