import { type ComponentChildren, createContext } from 'preact';
import type { Anchor } from '../../api/requests';

/** Lets a page put comments into the comparisons inside it. */
export interface Margin {
  /** What stands under a file's heading, or under a line. */
  at(anchor: Anchor): ComponentChildren;
  /** What belongs to those of a file's lines that are not drawn. */
  rest(path: string, drawn?: (anchor: Anchor) => boolean): ComponentChildren;
  write(anchor: Anchor, quote?: string): void;
}

export const MarginContext = createContext<Margin | undefined>(undefined);
