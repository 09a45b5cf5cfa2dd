import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TextViewProps } from '..';
import { changesBetween } from '../../textChanges';
import { canvasOf, fit, panByTouch, service, writeAsTyped } from './drawing';
import type { Engine, Notation } from './engine';
import { respell } from './respell';

interface Reading {
  engine?: Engine;
  error?: Error;
  /** What the library did not understand, and would leave out of the file. */
  losses: string[];
}

/** Keeps a diagram and the document in step. Only a command of the user's changes the document. */
export function useEngine(
  host: RefObject<HTMLElement | null>,
  notation: Notation,
  editable: boolean,
  { text, onEdit }: TextViewProps,
): Reading {
  const [reading, setReading] = useState<Reading>({ losses: [] });
  const latest = useRef({ text, onEdit });
  latest.current = { text, onEdit };
  const catchUp = useRef<() => void>(undefined);

  useLayoutEffect(() => {
    if (!host.current) return;
    /** The text that the diagram stands for. */
    let drawn: string | undefined;
    let live = true;
    let queue = Promise.resolve();
    const inTurn = (job: () => Promise<void>) => {
      queue = queue.then(job).catch((error: unknown) => {
        if (live)
          setReading({ error: error instanceof Error ? error : new Error(String(error)), losses: [] });
      });
    };

    const write = async () => {
      const written = await writeAsTyped(engine);
      const { text, onEdit } = latest.current;
      if (text !== drawn) return;
      latest.current.text = drawn = respell(text, written);
      const typed = Boolean(document.activeElement?.closest('input, [contenteditable=true]'));
      if (drawn !== text) onEdit(changesBetween(text, drawn), typed);
    };
    const read = async () => {
      const { text } = latest.current;
      if (!live || text === drawn) return;
      const sight = drawn === undefined ? undefined : canvasOf(engine)?.viewbox();
      drawn = text;
      const warnings = await engine.read(text);
      if (sight?.width) canvasOf(engine)?.viewbox(sight);
      else fit(engine);
      // Attributes that it does not know are kept.
      const losses = warnings
        .map(({ message }) => message)
        .filter((why) => !why.startsWith('unknown attribute'));
      setReading((last) => (live ? { engine, losses } : last));
    };
    const engine = notation.start({
      container: host.current,
      editable,
      onEdit: () => inTurn(write),
      onShow: () => setReading((last) => ({ ...last })),
    });
    catchUp.current = () => inTurn(read);

    const listening = new AbortController();
    const { signal } = listening;
    host.current.addEventListener('pointermove', (event) => panByTouch(engine, event), { signal });
    host.current.addEventListener(
      'input',
      ({ target }) => {
        if (!(target instanceof Element && target.closest('.djs-direct-editing-parent'))) return;
        inTurn(write);
        service(engine, 'eventBus')?.once('directEditing.cancel', () => inTurn(write));
      },
      { signal },
    );

    return () => {
      listening.abort();
      live = false;
      setReading(({ losses }) => ({ losses }));
      void queue.then(() => engine.destroy());
    };
  }, [host, notation, editable]);

  useLayoutEffect(() => catchUp.current?.(), [text, notation, editable]);
  return reading;
}
