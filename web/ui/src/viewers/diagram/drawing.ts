/** What BPMN and DMN drawings have in common, both being built on diagram-js. */

import type Canvas from 'diagram-js/lib/core/Canvas';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry';
import type EventBus from 'diagram-js/lib/core/EventBus';
import type ContextPad from 'diagram-js/lib/features/context-pad/ContextPad';
import type Selection from 'diagram-js/lib/features/selection/Selection';
import type { Element } from 'diagram-js/lib/model/Types';
import type { Engine } from './engine';

interface Services {
  canvas: Canvas;
  elementRegistry: ElementRegistry;
  selection: Selection;
  contextPad: ContextPad;
  directEditing: {
    activate: (element: Element) => void;
    complete: () => void;
    isActive: (element: Element) => boolean;
    getValue: () => string;
  };
  eventBus: EventBus;
  modeling: { connect: (source: Element, target: Element) => void };
  rules: { allowed: (action: string, context: object) => unknown };
}

export function service<Name extends keyof Services>(engine: Engine, name: Name): Services[Name] | undefined {
  return (engine.drawing()?.get(name, false) ?? undefined) as Services[Name] | undefined;
}

export const canvasOf = (engine: Engine) => service(engine, 'canvas');

/** Puts a label that is being typed into the diagram. */
export const finishLabel = (engine: Engine) => service(engine, 'directEditing')?.complete();

/** Writes the file as if the label that is being typed were finished, so that a draft has every keystroke. */
export function writeAsTyped(engine: Engine): Promise<string> {
  const editing = service(engine, 'directEditing');
  const element = (service(engine, 'elementRegistry')?.getAll() as Element[] | undefined)?.find((one) =>
    editing?.isActive(one),
  );
  if (!editing || !element) return engine.write();
  const own = element.businessObject as Record<string, unknown>;
  const [model, key] = own.categoryValueRef
    ? [own.categoryValueRef as typeof own, 'value']
    : [own, String(own.$type).endsWith('TextAnnotation') ? 'text' : 'name'];
  const finished = model[key];
  model[key] = editing.getValue().trim() || undefined;
  // The libraries serialize before they return, though they answer with a promise.
  const written = engine.write();
  model[key] = finished;
  return written;
}

/** diagram-js follows only a mouse. */
export function panByTouch(
  engine: Engine,
  { pointerType, isPrimary, movementX, movementY }: PointerEvent,
): void {
  if (pointerType === 'touch' && isPrimary) canvasOf(engine)?.scroll({ dx: movementX, dy: movementY });
}

/** Shows the whole drawing, clear of the palette, at its natural size if there is room. */
export function fit(engine: Engine): void {
  const canvas = canvasOf(engine);
  if (!canvas) return;
  canvas.resized();
  const { inner, outer } = canvas.viewbox();
  const margin = 24;
  const palette = canvas.getContainer().querySelector<HTMLElement>('.djs-palette');
  const left = margin + (palette ? palette.offsetLeft + palette.offsetWidth : 0);
  const room = { width: outer.width - left - margin, height: outer.height - 2 * margin };
  if (room.width <= 0 || room.height <= 0) return;
  const scale = Math.min(1, room.width / inner.width, room.height / inner.height);
  canvas.viewbox({
    x: inner.x + inner.width / 2 - (left + room.width / 2) / scale,
    y: inner.y + inner.height / 2 - outer.height / 2 / scale,
    width: outer.width / scale,
    height: outer.height / scale,
  });
}

export function zoom(engine: Engine, factor: number): void {
  const canvas = canvasOf(engine);
  canvas?.zoom(Math.min(4, Math.max(0.1, canvas.zoom() * factor)));
}

/** The shapes and lines in sight. */
export function elementsOf(engine: Engine): Element[] {
  const canvas = canvasOf(engine);
  const all = (service(engine, 'elementRegistry')?.getAll() ?? []) as Element[];
  return all.filter(
    (one) => one.parent && one.type !== 'label' && canvas?.findRoot(one) === canvas?.getRootElement(),
  );
}

export function nameOf(element: Element): string {
  const { source, target } = element as { source?: Element; target?: Element };
  if (source && target) return `${nameOf(source)} → ${nameOf(target)}`;
  const { name } = element.businessObject as { name?: string };
  return name?.trim()
    ? name
    : String(element.type)
        .replace(/^\w+:/, '')
        .replace(/\B(?=[A-Z])/g, ' ');
}
