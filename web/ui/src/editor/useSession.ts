import { useLayoutEffect, useState } from 'preact/hooks';
import type { Place } from '../api/files';
import { useRepoSignals } from '../events/subscribe';
import { isOn } from '../events/types';
import { warnIfUnsaved } from '../routing/navigation';
import { remoteFor } from './remote';
import { EditSession } from './session';
import { TextBuffer } from './textBuffer';

function isSaveKey(event: KeyboardEvent): boolean {
  // On a keyboard without Latin letters, the key in the place of S counts.
  const isS = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === 's' : event.code === 'KeyS';
  return isS && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
}

/** Opens a file for as long as the component is mounted, and ties it to the page's events and keys. */
export function useSession(place: Required<Place>, user: string, onBranch: boolean) {
  const [{ session, buffer }] = useState(() => {
    const buffer = new TextBuffer();
    return { buffer, session: new EditSession(remoteFor(place, onBranch), buffer, user, place.path) };
  });

  useRepoSignals(place, (signal) => {
    if (isOn(signal, place.ref)) session.receive(signal);
  });

  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const saveOnKey = (event: KeyboardEvent) => {
      if (!isSaveKey(event)) return;
      event.preventDefault();
      void session.save();
    };
    addEventListener('keydown', saveOnKey, { signal });
    addEventListener('pagehide', () => session.abandonLock(), { signal });
    const stopWarning = warnIfUnsaved(() => buffer.isDirty());
    buffer.onEdit = () => session.edited();
    void session.refresh();

    return () => {
      listening.abort();
      stopWarning();
      void session.close();
      buffer.view.destroy();
    };
  }, [session, buffer]);

  return { session, buffer };
}
