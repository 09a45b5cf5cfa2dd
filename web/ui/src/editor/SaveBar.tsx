import { useLayoutEffect, useState } from 'preact/hooks';
import { Icon } from '../components/Icon';
import { useMustPropose } from '../workflow/guard';
import type { OpenDocument } from './documents';
import { askPropose } from './propose';
import { type SessionState, takesTyping } from './state';

function statusOf(
  { saving, dirty, holding, saved, isNew }: SessionState,
  editable: boolean,
  hint: string,
): string {
  if (saving) return 'Saving…';
  if (dirty) return holding ? 'Unsaved changes · you hold the lock' : 'Unsaved changes';
  if (!editable) return 'Read-only';
  if (isNew) return 'New file, not saved yet';
  if (holding) return `${hint} · you hold the lock`;
  return saved ? 'Saved' : hint;
}

interface StatusProps {
  state: SessionState;
  editable: boolean;
  /** How to begin an edit in the view that is shown. */
  hint?: string;
}

export function Status({ state, editable, hint = 'Type to edit' }: StatusProps) {
  return (
    <span class={`editor-status grow ${state.dirty ? 'dirty' : 'muted'}`} role="status">
      <Icon name={editable ? (state.saved && !state.dirty ? 'check' : 'pencil') : 'lock'} />
      <span class="line">{statusOf(state, editable, hint)}</span>
    </span>
  );
}

function isSaveKey(event: KeyboardEvent): boolean {
  // On a keyboard without Latin letters, the key in the place of S counts.
  const isS = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === 's' : event.code === 'KeyS';
  return isS && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
}

/** Calls `save` on Ctrl+S, wherever on the page the focus is. */
export function useSaveKey(save: () => void): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (!isSaveKey(event)) return;
      event.preventDefault();
      save();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  });
}

export function SaveForm({ open, state }: { open: OpenDocument; state: SessionState }) {
  const [, setMessage] = useState(open.message);
  const type = (message: string) => setMessage((open.message = message));
  const savable = state.dirty || state.isNew;
  const mustPropose = useMustPropose(open.place);
  const propose = () => {
    if (savable) askPropose(open);
  };
  const save = () => {
    if (mustPropose) {
      propose();
      return;
    }
    void open.session.save({ message: open.message.trim() });
    if (savable) type('');
  };
  useSaveKey(save);

  return (
    <form
      class={savable || takesTyping(state) ? 'save-form' : 'save-form wide-only'}
      onSubmit={(event) => {
        event.preventDefault();
        save();
        if (!mustPropose && open.showsText && !matchMedia('(pointer: coarse)').matches)
          open.buffer.view.focus();
      }}
    >
      <input
        aria-label="Save message"
        placeholder="What changed? (optional)"
        autocomplete="off"
        maxLength={500}
        value={open.message}
        onInput={(event) => type(event.currentTarget.value)}
      />
      {!mustPropose && (
        <button
          type="button"
          title="Save as a proposal, for others to review"
          aria-disabled={!savable}
          onClick={propose}
        >
          Propose
        </button>
      )}
      <button class="primary" aria-disabled={!savable} aria-keyshortcuts="Control+S Meta+S">
        {mustPropose ? 'Propose' : 'Save'}{' '}
        <kbd class="wide-only" aria-hidden="true">
          {navigator.userAgent.includes('Mac') ? '⌘S' : 'Ctrl+S'}
        </kbd>
      </button>
    </form>
  );
}
