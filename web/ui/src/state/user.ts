import type { User } from '../api/accounts';
import { credentialsRefused } from '../api/http';
import { Store } from './store';

/** Who is signed in: null for nobody, undefined until the server has said. */
export const currentUser = new Store<User | null | undefined>(undefined);

export function signedInAs(user: User | null): void {
  credentialsRefused.set(false);
  currentUser.set(user);
}
