import { Store } from '../state/store';
import { absolute } from '../urls';
import { parseRoute, type Route } from './routes';
import { rememberScroll, restoreScroll } from './scroll';

export interface Visit {
  /** Changes with every navigation, and stays when a page only corrects its own address. */
  id: number;
  href: string;
  route: Route;
}

const routeOf = (href: string) => parseRoute(new URL(href), new URL(document.baseURI));
const visitOf = (id: number): Visit => ({ id, href: location.href, route: routeOf(location.href) });

export const visit = new Store(visitOf(0));

export function navigate(address: string, { replace = false } = {}): void {
  const href = absolute(address);
  rememberScroll(visit.value.href);
  history[replace || href === location.href ? 'replaceState' : 'pushState'](null, '', href);
  visit.set(visitOf(visit.value.id + 1));
  scrollTo(0, 0);
}

/** Changes the address while the page stays mounted, as when an open file is moved. */
export function correctAddress(address: string): void {
  history.replaceState(null, '', absolute(address));
  visit.set(visitOf(visit.value.id));
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  const plain = event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (
    !link?.href ||
    link.target ||
    link.hasAttribute('download') ||
    !plain ||
    event.defaultPrevented ||
    routeOf(link.href).page === 'missing'
  )
    return;
  event.preventDefault();
  navigate(link.href);
}

export function startNavigation(): void {
  history.scrollRestoration = 'manual';
  addEventListener('click', followLink);
  addEventListener('popstate', () => {
    rememberScroll(visit.value.href);
    visit.set(visitOf(visit.value.id + 1));
    restoreScroll(location.href);
  });
}
