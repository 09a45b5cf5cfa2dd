import { ask } from '../components/Dialog';
import { Failure, Notice } from '../components/Notice';
import { baseName } from '../paths';
import { encode } from './encoding';
import type { Buffer, EditSession, SessionState } from './session';

interface Props {
  session: EditSession;
  buffer: Buffer;
  state: SessionState;
  isViewer: boolean;
}

function downloadText({ buffer, state }: Props): void {
  const bytes = encode(buffer.snapshot().text.toWellFormed(), state.encoding ?? 'UTF-8');
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([bytes ?? ''], { type: 'application/octet-stream' }));
  link.download = baseName(state.path);
  link.click();
  URL.revokeObjectURL(link.href);
}

function askDiscard(session: EditSession): void {
  ask({
    title: 'Discard your changes?',
    submit: 'Discard',
    danger: true,
    body: <p>What you typed is lost, and the editor shows the file as it is saved.</p>,
    action: () => session.discard(),
  });
}

/** Says why a file cannot be edited or saved just now, and offers the ways out. */
export function Notices(props: Props) {
  const { session, state, isViewer } = props;
  const { lockedBy, conflict, dirty, saveError, syncError } = state;

  const rescue = (
    <>
      <button onClick={() => downloadText(props)}>Download my text</button>
      {conflict !== 'deleted' && <button onClick={() => askDiscard(session)}>Discard my text</button>}
    </>
  );
  const overwrite = (label: string) => (
    <>
      {rescue}
      <button onClick={() => void session.overwrite()}>{label}</button>
    </>
  );

  return (
    <>
      {lockedBy && (
        <Notice tone="warning" icon="lock" actions={dirty && rescue}>
          <strong>Locked by {lockedBy}</strong>{' '}
          <span>
            {dirty
              ? '— they took the lock first. Your text is kept here, but is not saved.'
              : '— you can edit as soon as they save or leave.'}
          </span>
        </Notice>
      )}
      {!lockedBy && conflict === 'changed' && (
        <Notice tone="error" actions={overwrite('Replace it with my text')}>
          A newer version was saved while you were editing. Your text is kept here, but is not saved.{' '}
          <a href={location.href} target="_blank">
            See theirs in a new tab
          </a>
        </Notice>
      )}
      {!lockedBy && conflict === 'deleted' && (
        <Notice tone="error" actions={dirty && overwrite('Create it again with my text')}>
          This file was deleted.{' '}
          {dirty ? 'Your text is kept here, but is not saved.' : 'You can restore it from its history.'}
        </Notice>
      )}
      {saveError && (
        <Notice tone="error" actions={rescue}>
          Not saved. {saveError.message} Your text is kept here.
        </Notice>
      )}
      {!saveError && <Failure error={syncError} retry={() => void session.refresh()} />}
      {state.content === 'text' && !state.encoding && (
        <Notice tone="info">
          This file is read-only because it is not valid UTF-8, so saving it could damage it, and some letters
          may look wrong. Download it, convert it to UTF-8 and upload it again.
        </Notice>
      )}
      {state.content === 'text' && isViewer && (
        <Notice tone="info">You are a viewer here. To change files, ask an admin for the editor role.</Notice>
      )}
      {state.heldElsewhere && !lockedBy && (
        <Notice tone="info" icon="lock">
          You also hold this file’s lock in another tab or program.
        </Notice>
      )}
    </>
  );
}
