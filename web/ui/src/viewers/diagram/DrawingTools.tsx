import type { Element } from 'diagram-js/lib/model/Types';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Menu } from '../../components/Menu';
import { canvasOf, elementsOf, fit, nameOf, service, zoom } from './drawing';
import type { Engine } from './engine';

/** These follow a pointer until it is let go. */
const dragged = ['connect'];

/** Zoom, and a way to do by keyboard or finger what the libraries offer only to a mouse. */
export function DrawingTools({ engine, editable }: { engine: Engine; editable: boolean }) {
  const [, redraw] = useState({});
  const events = service(engine, 'eventBus');
  useLayoutEffect(() => {
    const changed = () => redraw({});
    events?.on('selection.changed', changed);
    return () => events?.off('selection.changed', changed);
  }, [events]);

  const elements = elementsOf(engine);
  const selection = service(engine, 'selection');
  const [selected] = (selection?.get() ?? []) as Element[];
  const select = (id: string) => {
    const element = elements.find((one) => one.id === id);
    selection?.select(element ?? null);
    if (element) canvasOf(engine)?.scrollToElement(element);
  };

  return (
    <>
      <select
        aria-label="Element"
        value={selected?.id ?? ''}
        onChange={(event) => select(event.currentTarget.value)}
      >
        <option value="">Select an element…</option>
        {elements.map((element) => (
          <option key={element.id} value={element.id}>
            {nameOf(element)}
          </option>
        ))}
      </select>
      {editable && selected && (
        <Menu label="Change" text="Change" icon="pencil" align="start">
          <Changes engine={engine} element={selected} />
        </Menu>
      )}
      <span class="grow" />
      <button aria-label="Zoom out" onClick={() => zoom(engine, 0.8)}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => zoom(engine, 1.25)}>
        +
      </button>
      <button onClick={() => fit(engine)}>Fit</button>
    </>
  );
}

function Changes({ engine, element }: { engine: Engine; element: Element }) {
  const pad = service(engine, 'contextPad');
  const entries = Object.entries(pad?.getEntries(element) ?? {}).filter(([id]) => !dragged.includes(id));
  const targets = elementsOf(engine).filter(
    (target) =>
      target !== element &&
      !('waypoints' in target) &&
      service(engine, 'rules')?.allowed('connection.create', { source: element, target }),
  );
  // The menu takes the focus as it closes, so the action waits for that.
  const later = (action: () => unknown) => () =>
    setTimeout(() => {
      canvasOf(engine)?.focus();
      action();
    });

  return (
    <>
      <button onClick={later(() => service(engine, 'directEditing')?.activate(element))}>Rename</button>
      {entries.map(([id, { title }]) => (
        <button key={id} onClick={later(() => pad?.triggerEntry(id, 'click', new MouseEvent('click')))}>
          {title}
        </button>
      ))}
      {targets.length > 0 && <hr />}
      {targets.map((target) => (
        <button key={target.id} onClick={later(() => service(engine, 'modeling')?.connect(element, target))}>
          Connect to {nameOf(target)}
        </button>
      ))}
    </>
  );
}
