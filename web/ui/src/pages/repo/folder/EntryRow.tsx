import { archiveUrl, type Latest } from '../../../api/browse';
import { downloadUrl, type Entry } from '../../../api/files';
import type { Lock } from '../../../api/locks';
import { copyLink } from '../../../components/copyLink';
import { Icon } from '../../../components/Icon';
import { Menu } from '../../../components/Menu';
import { Time } from '../../../components/Time';
import { TagLink } from '../../../describe/TagLink';
import { formatSize } from '../../../format';
import { PathLockBadge } from '../../../locks/LockBadge';
import { childOf } from '../../../paths';
import { links } from '../../../routing/routes';
import type { RepoContext } from '../context';
import { askCopy, askDelete, askRename } from '../fileActions';
import { iconOf } from '../names';

interface Props {
  context: RepoContext;
  entry: Entry;
  position: number;
  of: number;
  locks: Lock[];
  tags?: string[];
  latest?: Latest;
  ticked: boolean;
  onTick: (on: boolean, extend: boolean) => void;
}

export function EntryRow({ context, entry, position, of, locks, tags, latest, ticked, onTick }: Props) {
  const { name, type } = entry;
  const place = { ...context.place, path: childOf(context.place.path, name) };
  const last = latest?.commits[latest.entries[name] ?? ''];

  return (
    <li
      class="folder-entry"
      aria-posinset={position}
      aria-setsize={of}
      data-drop={context.writable && type === 'dir' ? place.path : undefined}
    >
      <label class="tick">
        <input
          type="checkbox"
          aria-label={`Select ${name}`}
          checked={ticked}
          onClick={(event) => onTick(event.currentTarget.checked, event.shiftKey)}
        />
      </label>
      <div class="entry-name">
        <Icon name={iconOf(entry)} />
        <a class="line" href={links.place(place)} title={name}>
          {name}
        </a>
        <PathLockBadge locks={locks} place={place} />
        {tags && (
          <span class="entry-tags">
            {tags.map((tag) => (
              <TagLink key={tag} place={place} name={tag} />
            ))}
          </span>
        )}
      </div>
      <span class="entry-message line muted" title={last?.message}>
        {last?.message.split('\n', 1)[0]}
      </span>
      <span class="entry-when line muted small">
        {last && (
          <>
            {last.author} · <Time value={last.time} />
          </>
        )}
      </span>
      <span class="entry-size muted small">{type === 'file' && formatSize(entry.size)}</span>
      <Menu label={`Actions for ${name}`}>
        <button onClick={() => void copyLink(links.place(place))}>Copy link</button>
        <a href={links.place(place, 'history')}>History</a>
        {type === 'file' && (
          <a href={downloadUrl(place)} download>
            Download
          </a>
        )}
        {type === 'dir' && (
          <a href={archiveUrl(place)} download>
            Download as ZIP
          </a>
        )}
        {context.writable && (
          <>
            <hr />
            <button onClick={() => askRename(place)}>Rename or move</button>
            <button onClick={() => askCopy(place)}>Make a copy</button>
            <button onClick={() => askDelete(place, entry)}>Delete</button>
          </>
        )}
      </Menu>
    </li>
  );
}
