import { type ComponentChildren, createContext } from 'preact';
import type { Anchor } from '../../api/requests';

/** Lets a page put comments into the comparisons inside it. */
export interface Margin {
  /** What stands under a file's heading, or under a line. */
  at(anchor: Anchor): ComponentChildren;
  write(anchor: Anchor): void;
}

export const MarginContext = createContext<Margin | undefined>(undefined);
