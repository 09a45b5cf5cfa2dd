import { correctAddress } from '../routing/navigation';

interface Props {
  label: string;
  tabs: { text: string; href: string; current: boolean }[];
  /** The page stays mounted, and keeps its state. */
  inPlace?: boolean;
}

/** Links to the parts of one page. */
export function Tabs({ label, tabs, inPlace }: Props) {
  const stay = (event: MouseEvent, href: string) => {
    if (!inPlace || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    correctAddress(href);
  };
  return (
    <nav class="page-tabs" aria-label={label}>
      {tabs.map(({ text, href, current }) => (
        <a
          key={href}
          href={href}
          aria-current={current ? 'page' : undefined}
          onClick={(event) => stay(event, href)}
        >
          {text}
        </a>
      ))}
    </nav>
  );
}
