import { links } from '../../routing/routes';
import type { RepoContext } from '../repo/context';
import { Compare } from './Compare';
import { Deleted } from './Deleted';
import { Versions } from './Versions';
import './history.css';

export function HistoryPage(context: RepoContext) {
  const { place, view, entry } = context;
  const isFolder = place.path === '' || entry?.type === 'dir';
  const tabs = [
    ['history', 'Versions'],
    ['compare', 'Compare'],
    ...(isFolder ? ([['deleted', 'Deleted files']] as const) : []),
  ] as const;
  return (
    <div class="stack">
      <nav class="history-tabs" aria-label="History">
        {tabs.map(([target, label]) => (
          <a
            key={target}
            href={links.place(place, target)}
            aria-current={target === view ? 'page' : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      {view === 'compare' ? (
        <Compare {...context} />
      ) : view === 'deleted' ? (
        <Deleted {...context} />
      ) : (
        <Versions {...context} />
      )}
    </div>
  );
}
