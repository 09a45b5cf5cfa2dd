import { useLayoutEffect, useRef } from 'preact/hooks';
import { downloadUrl, type Place } from '../api/files';
import { Blank } from '../components/Blank';
import { Icon } from '../components/Icon';
import { Loading } from '../components/Loaded';
import { formatSize } from '../format';
import { baseName } from '../paths';
import { useStore } from '../state/store';
import './editor.css';
import { Notices } from './Notices';
import { maxTextBytes, type SessionState } from './session';
import { useSession } from './useSession';

interface Props {
  user: string;
  /** Where the file was when it was opened. The editor follows it from there. */
  place: Required<Place>;
  onBranch: boolean;
  writable: boolean;
  onMove: (path: string) => void;
}

const notShown = {
  binary: 'This file is not text',
  'too large': `This file is over ${formatSize(maxTextBytes)}, too large to open here`,
};

function statusOf({ saving, dirty, holding, saved }: SessionState, editable: boolean): string {
  if (saving) return 'Saving…';
  if (dirty) return holding ? 'Unsaved changes · you hold the lock' : 'Unsaved changes';
  if (!editable) return 'Read-only';
  return saved ? 'Saved' : 'Type to edit';
}

export function Editor({ user, place, onBranch, writable, onMove }: Props) {
  const { session, buffer } = useSession(place, user, onBranch);
  const state = useStore(session.state);
  const { path, content, encoding, dirty } = state;
  const editable = writable && !!encoding && !state.lockedBy && (dirty || state.conflict !== 'deleted');
  const host = useRef<HTMLDivElement>(null);

  const announced = useRef(path);
  useLayoutEffect(() => {
    if (announced.current !== path) onMove(path);
    announced.current = path;
  });
  useLayoutEffect(() => void buffer.highlightAs(baseName(path)), [buffer, path]);
  useLayoutEffect(() => buffer.setEditable(editable), [buffer, editable]);
  useLayoutEffect(() => {
    host.current?.append(buffer.view.dom);
    // On a touch screen, focus would put a keyboard over the file.
    if (document.activeElement === document.body && !matchMedia('(pointer: coarse)').matches)
      buffer.view.focus();
  }, [buffer, content]);

  const save = () => {
    void session.save();
    buffer.view.focus();
  };

  return (
    <>
      <Notices session={session} buffer={buffer} state={state} isViewer={onBranch && !writable} />
      {content === 'loading' && !state.syncError && !state.conflict && <Loading />}
      {(content === 'binary' || content === 'too large') && (
        <Blank icon="binary" title={notShown[content]}>
          <p>
            <a href={downloadUrl({ ...place, path })} download>
              Save it to your computer
            </a>{' '}
            and open it there.
          </p>
        </Blank>
      )}
      {content === 'text' && (
        <div class="box editor">
          <div class="box-header">
            <span class={`editor-status grow ${dirty ? 'dirty' : 'muted'}`} role="status">
              <Icon name={editable ? (state.saved && !dirty ? 'check' : 'pencil') : 'lock'} />
              {statusOf(state, editable)}
            </span>
            <span class="muted small wide-only">{encoding && `${encoding} · ${buffer.lineEndings}`}</span>
            {writable && encoding && (
              <button
                class="primary"
                disabled={!dirty || !editable}
                aria-keyshortcuts="Control+S Meta+S"
                onClick={save}
              >
                Save{' '}
                <kbd class="wide-only" aria-hidden="true">
                  {navigator.userAgent.includes('Mac') ? '⌘S' : 'Ctrl+S'}
                </kbd>
              </button>
            )}
          </div>
          <div class="editor-host" ref={host} />
        </div>
      )}
    </>
  );
}
