import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Place } from '../api/files';
import { IconButton } from '../components/IconButton';
import { Loading } from '../components/Loaded';
import { baseName } from '../paths';
import { useStore } from '../state/store';
import { textViewFor } from '../viewers';
import { useMustPropose } from '../workflow/guard';
import { TextDocument } from './document';
import { findDocument } from './documents';
import './editor.css';
import { Notices } from './Notices';
import type { Version } from './remote';
import { Review } from './Review';
import { SaveForm, Status } from './SaveBar';
import { takesTyping } from './state';
import { OtherView, TextView } from './views';

export interface EditorProps {
  user: string;
  /** Where the file was when it was opened. The editor follows it from there. */
  place: Required<Place>;
  /** The version that the page found there. A new file has none. */
  seen?: Version;
  onBranch: boolean;
  writable: boolean;
  onMove: (path: string) => void;
  /** What stands in for a file that the editor cannot show. */
  otherwise: (reason: 'binary' | 'too large') => ComponentChildren;
}

/** Shows a file's document, which is opened if it is not open in a tab already. */
function useDocument({ place, seen, user, onBranch, writable }: EditorProps): TextDocument {
  const [open] = useState(() => {
    const known = findDocument(place);
    return known instanceof TextDocument ? known : new TextDocument(place, user, onBranch, seen);
  });
  useLayoutEffect(() => {
    open.enter();
    return () => void open.session.sendDraft();
  }, [open]);
  useLayoutEffect(() => open.setWritable(writable), [open, writable]);
  return open;
}

export function Editor(props: EditorProps) {
  const { writable, onBranch, onMove, otherwise } = props;
  const open = useDocument(props);
  const state = useStore(open.session.state);
  const { path, content, review } = state;
  const mustPropose = useMustPropose(open.place);
  const editable = writable && takesTyping(state);

  const announced = useRef(path);
  useLayoutEffect(() => {
    if (announced.current !== path) onMove(path);
    announced.current = path;
  });

  const other = textViewFor(baseName(path));
  const [chosen, setChosen] = useState(location.hash.startsWith('#L') || open.showsText);
  // It is decided once, so that a rename does not switch the view under the user's hands.
  open.showsText = chosen ?? open.showsText ?? !other?.preferred;
  const asText = !other || open.showsText;
  const find = () => {
    setChosen(true);
    requestAnimationFrame(() => open.buffer.find());
  };

  return (
    <>
      <Notices open={open} state={state} writable={writable} isViewer={onBranch && !writable} />
      {content === 'loading' && !state.syncError && <Loading />}
      {(content === 'binary' || content === 'too large') && otherwise(content)}
      {review && <Review session={open.session} review={review} saves={!mustPropose} />}
      {content === 'text' && !review && (
        <div class="box editor-box fills">
          <div class="box-header editor-bar">
            {other && (
              <div class="view-switch" role="group" aria-label="View">
                <button aria-pressed={asText} onClick={() => setChosen(true)}>
                  Text
                </button>
                <button aria-pressed={!asText} onClick={() => setChosen(false)}>
                  {other.label}
                </button>
              </div>
            )}
            <Status state={state} editable={editable} hint={asText ? undefined : other.hint} />
            <IconButton icon="search" label="Find and replace" aria-keyshortcuts="Control+F" onClick={find} />
            {writable && state.encoding && <SaveForm open={open} state={state} />}
          </div>
          {asText ? (
            <TextView open={open} state={state} />
          ) : (
            <OtherView key={other.label} open={open} view={other} readOnly={!editable} />
          )}
        </div>
      )}
    </>
  );
}
