export interface Services {
  get: (name: string, strict: false) => unknown;
}

/** A diagram library at work in an element of the page. */
export interface Engine {
  /** Resolves with what it could not make sense of. Rejects with a `Hindrance` if it knows what would help. */
  read: (xml: string) => Promise<Error[]>;
  write: () => Promise<string>;
  /** The services of the drawing in sight; none for a table or an expression. */
  drawing: () => Services | undefined;
  /** The parts of a file that are shown one at a time. */
  parts: () => { id: string; name: string; active: boolean; open: () => void }[];
  destroy: () => void;
}

export interface EngineOptions {
  container: HTMLElement;
  editable: boolean;
  onEdit: () => void;
  /** Another part is in sight, or the parts have changed. */
  onShow: () => void;
}

export interface Notation {
  name: string;
  /** What a new file starts as. */
  blank: string;
  start: (options: EngineOptions) => Engine;
}

/** Why a well-formed file cannot be drawn, and what to do about it. */
export class Hindrance extends Error {}

export const colours = { defaultFillColor: 'var(--surface)', defaultStrokeColor: 'var(--text)' };
