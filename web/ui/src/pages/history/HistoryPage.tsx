import { Tabs } from '../../components/Tabs';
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
      <Tabs
        label="History"
        tabs={tabs.map(([target, text]) => ({
          text,
          href: links.place(place, target),
          current: target === view,
        }))}
      />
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
