import { unless } from './error';
import { call, getList, route } from './http';

export interface User {
  name: string;
  full_name: string;
  email: string;
  operator: boolean;
  disabled: boolean;
  has_password: boolean;
  /** Only for a user who signs on through a provider. */
  identity?: { issuer: string; subject: string };
}

export interface NewUser {
  name: string;
  password?: string;
  full_name?: string;
  email?: string;
}

export type UserChange = Partial<Pick<User, 'full_name' | 'email' | 'operator' | 'disabled'>>;

export interface TokenTerms {
  scope: string;
  tenant?: string;
  repo?: string;
  expires?: string;
}

export interface Token extends TokenTerms {
  id: string;
  name: string;
  created: string;
}

export const whoAmI = async () => (await unless(401, call<User>('GET', 'session'))) ?? null;

export const whoAmIIn = (tenant: string) => call<User>('GET', 'session', { query: { tenant } });

export const signIn = (name: string, password: string) =>
  call<User>('POST', 'session', { json: { name, password } });

export const signOut = () => unless(401, call('DELETE', 'session'));

export const checkInvitation = (token: string) =>
  call<{ name: string }>('POST', 'invitations/check', { json: { token } });

export const acceptInvitation = (token: string, password: string) =>
  call<User>('POST', 'invitations/accept', { json: { token, password } });

export const listUsers = () => getList<User>('users', 'users');

export const createUser = (user: NewUser) => call<User & { link?: string }>('POST', 'users', { json: user });

export const inviteUser = (name: string) => call<{ link: string }>('POST', route`users/${name}/invitation`);

export const updateUser = (name: string, change: UserChange) =>
  call<User>('PATCH', route`users/${name}`, { json: change });

export const changePassword = (name: string, current: string, password: string) =>
  call('PUT', route`users/${name}/password`, { json: { current, password } });

export const listTokens = (user: string) => getList<Token>(route`users/${user}/tokens`, 'tokens');

export const createToken = (user: string, name: string, terms: TokenTerms) =>
  call<{ id: string; token: string }>('POST', route`users/${user}/tokens`, { json: { name, ...terms } });

export const deleteToken = (user: string, id: string) => call('DELETE', route`users/${user}/tokens/${id}`);
