import type { User } from './accounts';
import { call, route } from './http';

export type SignOn = { enabled: false } | { enabled: true; name: string; start: string };

export const getSignOn = () => call<SignOn>('GET', 'sso');

export const linkIdentity = (name: string, subject: string) =>
  call<User>('PUT', route`users/${name}/identity`, { json: { subject } });

export const unlinkIdentity = (name: string) => call('DELETE', route`users/${name}/identity`);
