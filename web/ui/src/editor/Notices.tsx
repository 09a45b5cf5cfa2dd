import { type Draft, draftUrl } from '../api/drafts';
import { Failure, Notice } from '../components/Notice';
import { Time } from '../components/Time';
import { download } from '../download';
import { baseName } from '../paths';
import { askDiscard } from './discard';
import type { OpenDocument } from './documents';
import { encode } from './encoding';
import type { SessionState } from './state';

interface Props {
  open: OpenDocument;
  state: SessionState;
  writable: boolean;
}

function downloadText({ open, state }: Props): void {
  const bytes = encode(open.buffer.snapshot().text, state.encoding ?? 'UTF-8');
  const url = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  download(url, baseName(state.path));
  URL.revokeObjectURL(url);
}

function Discard({ open, state }: Props) {
  return (
    <button onClick={() => askDiscard(state.path, () => open.session.discard())}>Discard my text</button>
  );
}

function Rescue(props: Props) {
  return (
    <>
      <button onClick={() => downloadText(props)}>Download my text</button>
      <Discard {...props} />
    </>
  );
}

/** Says why a file cannot be edited or saved just now, and offers the ways out. Locks have notices of their own. */
export function Notices({ isViewer, ...props }: Props & { isViewer: boolean }) {
  const { open, state } = props;
  return (
    <>
      {!state.review && <Obstacle {...props} />}
      <Trouble {...props} />
      {!state.review && <Drafts {...props} />}
      {state.merged && (
        <Notice tone="success" actions={<button onClick={() => open.session.dismissMerged()}>OK</button>}>
          A newer version was saved while you were editing. Its changes are merged with yours.
        </Notice>
      )}
      {state.content === 'text' && !state.encoding && (
        <Notice tone="info">
          This file is read-only because it is not valid UTF-8, so saving it could damage it, and some letters
          may look wrong. Download it, convert it to UTF-8 and upload it as a new version.
        </Notice>
      )}
      {state.content === 'text' && isViewer && (
        <Notice tone="info" actions={state.dirty && <Rescue {...props} />}>
          You are a viewer here. To change files, ask an admin for the editor role.
        </Notice>
      )}
    </>
  );
}

function Obstacle(props: Props) {
  const { open, state, writable } = props;
  const { obstacle, dirty } = state;
  const ways = (label: string, action: () => Promise<void>) => (
    <>
      <Rescue {...props} />
      {writable && (
        <button class="primary" onClick={() => void action()}>
          {label}
        </button>
      )}
    </>
  );
  const overwrite = (label: string) => ways(label, () => open.session.overwrite());

  switch (obstacle?.kind) {
    case undefined:
      return null;
    case 'overlap':
      return (
        <Notice tone="error" actions={ways('Resolve conflicts', () => open.session.startReview())}>
          A newer version was saved that changes the same lines as you did. Your text is kept, but is not
          saved.
        </Notice>
      );
    case 'replaced':
      return (
        <Notice tone="error" actions={overwrite('Replace it with my text')}>
          A newer version was saved that cannot be merged as text. Your text is kept, but is not saved.
        </Notice>
      );
    case 'deleted':
      return (
        <Notice tone="error" actions={dirty && overwrite('Create it again with my text')}>
          This file was deleted.{' '}
          {dirty ? 'Your text is kept, but is not saved.' : 'You can restore it from its history.'}
        </Notice>
      );
  }
}

/** Shows the one failure that matters most. All but a refused save are retried without the user's help. */
function Trouble(props: Props) {
  const { open, state } = props;
  const { saveError, syncError, draftError, lockError, saving, dirty, kept } = state;
  const retry = () => void open.session.wake();
  if (saveError) {
    return (
      <Notice tone="error" actions={<Rescue {...props} />}>
        Not saved. {saveError.message} Your text is kept.
      </Notice>
    );
  }
  const failure = (saving ? syncError : undefined) ?? (dirty && !kept ? draftError : undefined);
  if (!failure && !(dirty && syncError))
    return <Failure error={syncError ?? (dirty ? lockError : undefined)} retry={retry} />;
  const actions = (
    <>
      <button onClick={() => downloadText(props)}>Download my text</button>
      <button onClick={retry}>Try now</button>
    </>
  );
  if (!failure)
    return (
      <Notice tone="error" actions={actions}>
        {syncError?.message}
      </Notice>
    );
  return (
    <Notice tone="error" actions={actions}>
      {saving ? 'Not saved yet.' : 'Your latest typing has not reached the server.'} {failure.message} Keep
      this page open: it goes on trying, and you can go on typing.
    </Notice>
  );
}

function Drafts(props: Props) {
  const { open, state } = props;
  const { restored, otherDrafts, obstacle, dirty, path } = state;
  const offer = (draft: Draft) => (
    <>
      <a class="button" href={draftUrl(open.place, draft.id)} download={baseName(path)}>
        Download it
      </a>
      <button onClick={() => askDiscard(path, () => open.session.discardDraft(draft))}>Discard it</button>
      {(!dirty || restored) && <button onClick={() => void open.session.openDraft(draft)}>Open it</button>}
    </>
  );
  return (
    <>
      {restored && !obstacle && (
        <Notice tone="info" icon="pencil" actions={<Discard {...props} />}>
          Your draft is back, as you left it <Time value={restored.time} />. It is not saved yet.
        </Notice>
      )}
      {otherDrafts.map((draft) => (
        <Notice key={draft.id} tone="info" icon="pencil" actions={offer(draft)}>
          You have another draft of this file, typed <Time value={draft.time} /> in another window or on
          another computer.
        </Notice>
      ))}
    </>
  );
}
