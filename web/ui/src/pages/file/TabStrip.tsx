import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { listDrafts } from '../../api/drafts';
import type { Place } from '../../api/files';
import { Modal } from '../../components/Dialog';
import { Icon } from '../../components/Icon';
import {
  documents,
  findDocument,
  leaveDocuments,
  type OpenDocument,
  sameBranch,
} from '../../editor/documents';
import { useRepoSignals } from '../../events/subscribe';
import { isOn } from '../../events/types';
import { baseName, parentOf, samePath } from '../../paths';
import { navigate, visit } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useStore } from '../../state/store';
import { useLoad } from '../../state/useLoad';
import { addTab, moveTab, removeTab, tabs } from './tabs';

interface Props {
  /** Names the list of tabs. */
  strip: string;
  /** The file on screen. */
  place: Required<Place>;
  /** The ref as the page's address has it: absent for the default branch. */
  addressRef?: string;
}

/** The next page may be another file's, which is known only once it has loaded. */
const loadMs = { unknownPath: 1_000, tab: 15_000 };
let leaving: ReturnType<typeof setTimeout> | undefined;

/** Documents keep their locks for as long as their tabs are on screen. */
function useDocumentsStay(strip: string, { tenant, repo, ref }: Required<Place>): void {
  useLayoutEffect(() => {
    clearTimeout(leaving);
    for (const open of documents.value) {
      if (!sameBranch(open.place, { tenant, repo, ref, path: '' })) void open.leave();
    }
    return () => {
      const { route } = visit.value;
      const path = route.page === 'repo' && (route.view ?? 'new') === 'new' ? route.place.path : '';
      if (path === '') void leaveDocuments();
      else
        leaving = setTimeout(
          () => void leaveDocuments(),
          tabs.value[strip]?.includes(path) ? loadMs.tab : loadMs.unknownPath,
        );
    };
  }, [strip, tenant, repo, ref]);
}

export function TabStrip({ strip, place, addressRef }: Props) {
  const { tenant, repo, ref, path: current } = place;
  const paths = useStore(tabs)[strip] ?? [];
  const opened = useStore(documents);
  const [closing, setClosing] = useState<OpenDocument>();
  const list = useRef<HTMLUListElement>(null);
  const documentAt = (path: string) => findDocument({ ...place, path });

  // A tab whose document is not open may have a draft from before a reload.
  const anyClosed = paths.some((path) => !samePath(path, current) && !documentAt(path));
  const drafts = useLoad(
    useCallback(
      async () => (anyClosed ? listDrafts({ tenant, repo, ref }) : []),
      [anyClosed, tenant, repo, ref],
    ),
  ).data;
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

interface AskCloseProps {
  open: OpenDocument;
  onCancel: () => void;
  /** `done` is false if the save failed, which the file's own page then explains. */
  onEnd: (open: OpenDocument, done: boolean) => void;
}

function AskClose({ open, onCancel, onEnd }: AskCloseProps) {
  const { session } = open;
  const save = async () => onEnd(open, await session.save({ message: open.message.trim() }));
  return (
    <Modal title={`Save your changes to ${baseName(open.place.path)}?`} onClose={onCancel}>
      <p>A draft is yours alone, and comes back when you open the file again.</p>
      <div class="actions">
        <button onClick={() => void session.discard().then(() => onEnd(open, true))}>Discard</button>
        <button onClick={() => onEnd(open, true)}>Keep as draft</button>
        <button onClick={onCancel}>Cancel</button>
        <button class="primary" autofocus onClick={() => void save()}>
          Save
        </button>
      </div>
    </Modal>
  );
}
