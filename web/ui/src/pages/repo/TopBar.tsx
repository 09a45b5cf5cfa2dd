import { useState } from 'preact/hooks';
import type { Place } from '../../api/files';
import { copyLink } from '../../components/copyLink';
import { Icon } from '../../components/Icon';
import { IconButton, IconLink } from '../../components/IconButton';
import { baseName, pathsDownTo } from '../../paths';
import { links } from '../../routing/routes';
import { useShortcut } from '../../state/useShortcut';
import { BranchMenu } from './BranchMenu';
import type { RepoContext } from './context';
import { GoToFile } from './GoToFile';
import type { Panel } from './usePanel';

interface Props {
  context: RepoContext;
  visitId: number;
  tree?: Panel;
  details?: Panel;
}

export function TopBar({ context, visitId, tree, details }: Props) {
  const { place, view, root } = context;
  const [findingAt, setFindingAt] = useState<number>();
  const find = () => setFindingAt(visitId);
  useShortcut('t', find);
  useShortcut('Mod+p', find);

  return (
    <div class="bar top-bar">
      {tree && (
        <IconButton icon="sidebar" label="File tree" aria-expanded={tree.open} onClick={tree.toggle} />
      )}
      <BranchMenu {...context} />
      <Breadcrumbs place={place} linkLast={!!view && view !== 'new'} />
      <div class="tools">
        {root && (
          <button class="go-to" aria-label="Go to file" aria-keyshortcuts="T Control+P Meta+P" onClick={find}>
            <Icon name="search" />
            <span class="wide-only">Go to file</span>
          </button>
        )}
        <IconLink
          icon="request"
          href={links.place({ ...place, path: '' }, 'requests')}
          label="Change requests"
        />
        <IconLink
          icon="tag"
          class="button quiet wide-only"
          href={links.place({ ...place, path: '' }, 'releases')}
          label="Releases"
        />
        <IconButton icon="link" label="Copy link" onClick={() => void copyLink(location.href)} />
        <IconLink icon="pulse" href={links.place({ ...place, path: '' }, 'activity')} label="Activity" />
        {context.repo.role === 'admin' && (
          <IconLink icon="people" href={links.place({ ...place, path: '' }, 'access')} label="Access" />
        )}
        {details && (
          <IconButton icon="comment" label="Details" aria-expanded={details.open} onClick={details.toggle} />
        )}
      </div>
      {root && findingAt === visitId && <GoToFile place={place} onClose={() => setFindingAt(undefined)} />}
    </div>
  );
}

function Breadcrumbs({ place, linkLast }: { place: Place; linkLast: boolean }) {
  return (
    <nav class="breadcrumbs grow" aria-label="Path">
      <ol>
        <li>
          <a href={links.home}>{place.tenant}</a>
        </li>
        {pathsDownTo(place.path).map((path) => {
          const name = baseName(path) || place.repo;
          const link = <a href={links.place({ ...place, path })}>{name}</a>;
          return (
            <li key={path} class="name">
              {path === place.path ? <h1>{linkLast ? link : name}</h1> : link}
            </li>
          );
        })}
      </ol>
    </nav>
  );
}
