import type { ComponentChildren } from 'preact';
import logo from '../logo.svg';
import { useTitle } from '../state/useTitle';

/** The frame of the pages that are shown before signing in. */
export function Gate({ title, children }: { title: string; children: ComponentChildren }) {
  useTitle(title);
  return (
    <main class="gate">
      <img src={logo} alt="" width={56} height={56} />
      <h1>{title}</h1>
      <div class="box stack">{children}</div>
    </main>
  );
}
