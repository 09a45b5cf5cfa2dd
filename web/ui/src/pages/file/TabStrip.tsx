import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Place } from '../../api/files';
import { Icon } from '../../components/Icon';
import { documents, findDocument, type OpenDocument } from '../../editor/documents';
import { useRepoSignals } from '../../events/subscribe';
import { isOn } from '../../events/types';
import { baseName, parentOf, samePath } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useStore } from '../../state/store';
import { AskClose } from './AskClose';
import { addTab, moveTab, removeTab, tabs } from './tabs';
import { useClosedTabs, useDocumentsStay } from './useTabs';

interface Props {
  /** Names the list of tabs. */
  strip: string;
  /** The file on screen. */
  place: Required<Place>;
  /** The ref as the page's address has it: absent for the default branch. */
  addressRef?: string;
}

export function TabStrip({ strip, place, addressRef }: Props) {
  const { tenant, repo, ref, path: current } = place;
  const paths = useStore(tabs)[strip] ?? [];
  const opened = useStore(documents);
  const [closing, setClosing] = useState<OpenDocument>();
  const list = useRef<HTMLUListElement>(null);
  const documentAt = (path: string) => findDocument({ ...place, path });

  const drafts = useClosedTabs(strip, place);
  const isDirty = (path: string) =>
    documentAt(path)?.session.state.value.dirty ?? !!drafts?.some((draft) => samePath(draft.path, path));

  const shown = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (shown.current === current) return;
    if (shown.current !== undefined) moveTab(strip, shown.current, current);
    shown.current = current;
    const before = tabs.value[strip] ?? [];
    addTab(strip, current, isDirty);
    for (const path of before) if (!tabs.value[strip]?.includes(path)) void documentAt(path)?.leave();
  });
  useLayoutEffect(() => {
    list.current?.querySelector('.current')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [paths.length, opened.length]);
  useDocumentsStay(strip, place);
  useRepoSignals(place, (signal) => {
    if (signal.kind !== 'event' || !isOn(signal, ref)) return;
    const { topic, from, path = '' } = signal.event;
    if (from !== undefined) moveTab(strip, from, path);
    if (topic.endsWith('.file.v1.delete') && !samePath(path, current) && !isDirty(path)) remove(path);
  });

  const addressOf = (path: string) => {
    const state = documentAt(path)?.session.state.value;
    const mayBeMissing = state ? state.isNew || state.obstacle?.kind === 'deleted' : isDirty(path);
    return links.place({ tenant, repo, path, ref: addressRef }, mayBeMissing ? 'new' : undefined);
  };
  const remove = (path: string) => {
    const at = paths.indexOf(path);
    const neighbour = paths[at + 1] ?? paths[at - 1];
    removeTab(strip, path);
    void documentAt(path)?.leave();
    if (!samePath(path, current)) return;
    const folder = documentAt(path)?.session.state.value.isNew ? '' : parentOf(path);
    navigate(
      neighbour === undefined
        ? links.place({ tenant, repo, path: folder, ref: addressRef })
        : addressOf(neighbour),
    );
  };
  const close = (path: string) => {
    const open = documentAt(path);
    if (open?.session.state.value.dirty) setClosing(open);
    else remove(path);
  };
  const finishClosing = (open: OpenDocument, done: boolean) => {
    setClosing(undefined);
    if (done) remove(open.place.path);
    else if (!samePath(open.place.path, current)) navigate(addressOf(open.place.path));
  };

  return (
    <nav class="tab-strip" aria-label="Open files">
      <ul ref={list}>
        {paths.map((path) => {
          const name = baseName(path);
          const isCurrent = samePath(path, current);
          const hasTwin = paths.some((other) => other !== path && baseName(other) === name);
          return (
            <li key={path} class={isCurrent ? 'current' : undefined}>
              <a
                href={addressOf(path)}
                title={path}
                aria-label={`${path} (${isDirty(path) ? 'tab, unsaved' : 'tab'})`}
                aria-current={isCurrent && 'page'}
              >
                <span class="line">{name}</span>
                {hasTwin && <span class="line muted small">{baseName(parentOf(path)) || '/'}</span>}
                {isDirty(path) && <span class="unsaved-dot" />}
              </a>
              <button class="quiet" aria-label={`Close ${path}`} title="Close" onClick={() => close(path)}>
                <Icon name="x" />
              </button>
            </li>
          );
        })}
      </ul>
      {closing && <AskClose open={closing} onCancel={() => setClosing(undefined)} onEnd={finishClosing} />}
    </nav>
  );
}
