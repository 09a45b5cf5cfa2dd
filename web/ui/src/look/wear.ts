import { type Manifest, type Slot, slots, wornFileUrl } from '../api/styles';
import { theme } from '../state/theme';

export interface Worn {
  tenant: string;
  manifest: Manifest;
}

const root = document.documentElement;
const served = document.querySelector<HTMLMetaElement>('meta[name="tenant-style"]');
const icon = document.querySelector<HTMLLinkElement>('link[rel="icon"]');
const ownIcon = icon?.href ?? '';

/** What the server has put into this page's HTML. */
export const wornAtFirst = served ? (JSON.parse(served.content) as Worn) : undefined;

const sheets = () => [...document.querySelectorAll<HTMLLinkElement>('link[data-slot]')];

function mediaOf(slot: Slot): string {
  if (theme.value !== 'system') return theme.value === slot ? 'all' : 'not all';
  return `${slot === 'dark' ? '' : 'not '}(prefers-color-scheme: dark)`;
}

/** Tells the server what the next page's HTML is to wear. */
export function remember(name: 'tenant' | 'theme', value = ''): void {
  const { pathname } = new URL(document.baseURI);
  const seconds = value ? 365 * 24 * 3600 : 0;
  document.cookie = `cairn-${name}=${encodeURIComponent(value)}; Path=${pathname}; Max-Age=${seconds}; SameSite=Lax`;
}

/** Gives an element each image as the variable --image-NAME, and takes others away. */
export function setImages({ style }: HTMLElement, urls: Record<string, string>): void {
  for (const name of [...style]) if (name.startsWith('--image-')) style.removeProperty(name);
  for (const [name, url] of Object.entries(urls)) style.setProperty(`--image-${name}`, `url("${url}")`);
}

/** Loads a body, which applies to nothing yet. */
function fetchSheet(href: string): [HTMLLinkElement, Promise<unknown>] {
  const link = Object.assign(document.createElement('link'), { rel: 'stylesheet', href, media: 'not all' });
  link.dataset.slot = '';
  const loaded = new Promise((resolve, reject) => Object.assign(link, { onload: resolve, onerror: reject }));
  document.head.append(link);
  return [link, loaded];
}

function showSlots(): void {
  remember('theme', theme.value === 'system' ? '' : theme.value);
  for (const link of sheets()) {
    const slot = slots.find((one) => one === link.dataset.slot);
    if (slot) link.media = mediaOf(slot);
  }
}

let turn = 0;

/** Changes to a style, or to none, in one step once its bodies are here. If they fail, the page stays as it is. */
export async function wear(worn?: Worn): Promise<void> {
  const mine = ++turn;
  const { tenant = '', manifest } = worn ?? {};
  const wanted = manifest?.name
    ? slots.map((slot) => wornFileUrl(tenant, `${manifest[`${slot}_hash`]}.css`))
    : [];
  const before = sheets().filter((link) => link.dataset.slot);
  const intact =
    before.length === wanted.length && before.every((link, i) => link.href === wanted[i] && link.sheet);
  if (!intact) {
    const fetched = wanted.map(fetchSheet);
    const failed = (await Promise.allSettled(fetched.map(([, loaded]) => loaded))).some(
      ({ status }) => status === 'rejected',
    );
    if (failed || mine !== turn) {
      for (const [link] of fetched) link.remove();
      if (failed) throw new Error('The style did not load.');
      return;
    }
    for (const link of before) link.remove();
    fetched.forEach(([link], i) => (link.dataset.slot = slots[i]));
    showSlots();
  }
  const images = Object.entries(manifest?.images ?? {});
  const urls = Object.fromEntries(images.map(([name, file]) => [name, wornFileUrl(tenant, file)]));
  setImages(root, urls);
  const iconUrl = urls.icon ?? ownIcon;
  if (icon && icon.href !== iconUrl) icon.href = iconUrl;
}

/** Follows the user's theme, and keeps a style after the sheets that pages add later, so that its rules win. */
export function startWearing(): void {
  showSlots();
  theme.subscribe(showSlots);
  new MutationObserver(() => {
    for (const late of document.querySelectorAll(
      'link[data-slot] ~ link[rel="stylesheet"]:not([data-slot])',
    )) {
      sheets()[0]?.before(late);
    }
  }).observe(document.head, { childList: true });
}
