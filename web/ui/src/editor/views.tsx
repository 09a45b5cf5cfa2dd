import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { copyLink } from '../components/copyLink';
import { lazy } from '../components/lazy';
import { keyboardIsFree } from '../focus';
import { baseName } from '../paths';
import { visit } from '../routing/navigation';
import { useStore } from '../state/store';
import type { TextView as View } from '../viewers';
import type { OpenDocument } from './documents';
import { languageOf } from './languages';
import { describeLineEndings } from './lineEndings';
import { linkToSelection, showLines } from './lineLinks';
import type { SessionState } from './state';

/** On a touch screen, focus would put a keyboard over the file. */
const mayTakeFocus = () => !matchMedia('(pointer: coarse)').matches && keyboardIsFree();

let followedAt: number | undefined;

export function TextView({ open, state }: { open: OpenDocument; state: SessionState }) {
  const host = useRef<HTMLDivElement>(null);
  const { buffer } = open;

  useLayoutEffect(() => {
    if (!host.current) return undefined;
    const unmount = buffer.mount(host.current);
    const followHash = () => showLines(buffer.view, location.hash);
    // Once for each visit: coming back from a preview or a review keeps the cursor.
    if (followedAt !== visit.value.id) followHash();
    followedAt = visit.value.id;
    addEventListener('hashchange', followHash);
    if (mayTakeFocus()) buffer.view.focus();
    return () => {
      removeEventListener('hashchange', followHash);
      unmount();
    };
  }, [buffer]);

  // A notice's button goes with its notice, and would leave the keyboard nowhere.
  const { lockedBy, holding, merged, restored, obstacle, saveError, otherDrafts } = state;
  useEffect(() => {
    if (document.activeElement === document.body && mayTakeFocus()) buffer.view.focus();
  }, [buffer, lockedBy?.owner, holding, merged, restored, obstacle, saveError, otherDrafts.length]);

  return (
    <>
      <div class="editor-host" ref={host} />
      <Footer open={open} state={state} />
    </>
  );
}

function Footer({ open: { buffer }, state }: { open: OpenDocument; state: SessionState }) {
  const text = useStore(buffer.state);
  const { head } = text.selection.main;
  const line = text.doc.lineAt(head);
  const language = useMemo(() => languageOf(baseName(state.path))?.name ?? 'Plain text', [state.path]);
  return (
    <div class="editor-footer muted small">
      <span class="grow line">
        {state.dirty && (state.kept ? 'Draft kept on the server' : 'Keeping a draft…')}
      </span>
      <button
        class="quiet"
        title="Copy a link to this line"
        onClick={() => void copyLink(linkToSelection(buffer.view))}
      >
        Ln {line.number}, Col {head - line.from + 1}
      </button>
      {state.encoding && <span class="wide-only">{`${state.encoding} · ${describeLineEndings(text)}`}</span>}
      <span>{language}</span>
    </div>
  );
}

/** A preview, table or diagram of the document. */
export function OtherView({ open, view, readOnly }: { open: OpenDocument; view: View; readOnly: boolean }) {
  const { buffer } = open;
  const Shown = useMemo(() => lazy(view.load), [view]);
  const { doc } = useStore(buffer.state);
  const text = useMemo(() => doc.toString(), [doc]);
  const { tenant, repo, ref, path } = open.place;
  const place = useMemo(() => ({ tenant, repo, ref, path }), [tenant, repo, ref, path]);
  return (
    <div class="editor-host other-view" role="region" aria-label={view.label} tabIndex={0}>
      <Shown {...{ text, place, readOnly }} onEdit={buffer.edit} onUndo={buffer.undo} onRedo={buffer.redo} />
    </div>
  );
}
