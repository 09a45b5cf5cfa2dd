import { type User, whoAmIIn } from '../api/accounts';
import { credentialsRefused } from '../api/http';
import { Store } from './store';

/** Who is signed in: null for nobody, undefined until the server has said. */
export const currentUser = new Store<User | null | undefined>(undefined);

/** The names that tenants' cells know users by, by `nameKey`. They differ where a user's own was taken. */
const names = new Map<string, string>();
const nameKey = (tenant: string) => JSON.stringify([currentUser.value?.identity, tenant]);

/** Asks for the user's name in a tenant. Only one who signs on through a provider reaches other cells. */
export async function learnNameIn(tenant: string): Promise<void> {
  if (currentUser.value?.identity) names.set(nameKey(tenant), (await whoAmIIn(tenant)).name);
}

/** The name that the user's locks, requests and comments have in a tenant. A page awaits `learnNameIn` first. */
export const nameIn = (tenant: string) => names.get(nameKey(tenant)) ?? currentUser.value?.name ?? '';

export function signedInAs(user: User | null): void {
  credentialsRefused.set(false);
  currentUser.set(user);
}
