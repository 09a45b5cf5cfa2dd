import { call, getList, route } from './http';

export interface Packs {
  packs: number;
  bytes: number;
}

export interface Domain {
  name: string;
  shared: boolean;
  /** The tenants whose new blocks go there. */
  members: string[];
  stored: Packs;
  quarantined: Packs;
  frozen: boolean;
}

export interface Receipt {
  id: string;
  state: 'collecting' | 'quarantined' | 'purging' | 'purged' | 'restoring' | 'restored' | 'empty' | 'failed';
  actor: string;
  time: string;
  /** The end of the restore window. */
  until: string;
  domains: Pick<Domain, 'name' | 'members' | 'quarantined'>[];
  quarantined: Packs;
  restored: Packs;
  deleted: Packs;
  closed_by?: string;
  error?: string;
}

export interface Damage {
  tenant: string;
  repo: string;
  in_trash: boolean;
  objects: number;
  files: { oid: string; problem: string; path?: string; ref?: string; commit?: string }[];
}

export interface Scrub {
  running: boolean;
  node?: string;
  finished?: string;
  objects: number;
  bytes: number;
  damage: Damage[];
}

export const findDomains = (q: string, cursor?: string) =>
  call<{ domains: Domain[]; sharing: boolean; next?: string }>('GET', 'blocks/domains', {
    query: { q, cursor },
  });

export const listReceipts = () => getList<Receipt>('blocks/receipts', 'receipts');

/** Without `domain`, it collects all. The window is in seconds. */
export const collectBlocks = (window: number, domain?: string) =>
  call<Receipt>('POST', 'blocks/receipts', { json: { domain, window } });

export const closeReceipt = (id: string, step: 'restore' | 'purge') =>
  call<Receipt>('POST', route`blocks/receipts/${id}/${step}`);

export const getScrub = () => call<Scrub>('GET', 'blocks/scrub');

export const startScrub = () => call<Scrub>('POST', 'blocks/scrub');
