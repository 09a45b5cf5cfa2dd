import { Store } from './store';

/** Counts this page's own commits, so that they show at once even while no events arrive. */
export const ownChanges = new Store(0);

export const noteOwnChange = () => ownChanges.set(ownChanges.value + 1);
