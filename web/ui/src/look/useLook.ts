import { useLayoutEffect, useState } from 'preact/hooks';
import type { User } from '../api/accounts';
import { toApiError } from '../api/error';
import { getManifest } from '../api/styles';
import { listTenants } from '../api/tenants';
import { subscribe } from '../events/subscribe';
import type { Route } from '../routing/routes';
import { useStore } from '../state/store';
import { chosenTenant, ownTenants } from '../state/tenant';
import { remember, wear, wornAtFirst } from './wear';

/** After signing in, the first page waits this long for its style. */
const patienceMs = 1500;
const retryMs = 5000;

/** The editor's pages wear no style, so that one which hides everything can be mended. */
function tenantOf(route: Route): string | undefined {
  if (route.page === 'styles') return '';
  if (route.page === 'repo') return route.place.tenant;
  return 'tenant' in route ? route.tenant : undefined;
}

/** Wears a tenant's style and its changes, until the returned function is called. */
function follow(tenant: string, onTried: () => void): () => void {
  let latest = 0;
  let retry: ReturnType<typeof setTimeout>;
  const update = async () => {
    const mine = ++latest;
    clearTimeout(retry);
    try {
      const manifest = await getManifest(tenant);
      if (mine === latest) await wear({ tenant, manifest });
    } catch (error) {
      if (mine !== latest) return;
      const { status, code } = toApiError(error);
      if (status === 404 || code === 'tenant_suspended') await wear();
      if (status >= 429 || status === 0) retry = setTimeout(() => void update(), retryMs);
    }
    onTried();
  };
  void update();
  const unsubscribe = subscribe(`${tenant}/`, () => void update());
  return () => {
    latest++;
    clearTimeout(retry);
    unsubscribe();
  };
}

/** The user's pick, unless that is no tenant of theirs. */
function useChosen(): string | undefined {
  const chosen = useStore(chosenTenant);
  const own = useStore(ownTenants);
  const real = own.length > 0 ? own.some(({ name }) => name === chosen) : /^[^*?]/.test(chosen);
  return real ? chosen : undefined;
}

async function onlyTenant(user: string): Promise<string> {
  const [only, other] = await listTenants(user);
  return only && !other ? only.name : '';
}

/**
 * Dresses the page in the style of the tenant that it is about, or else of the one that the user
 * has chosen or has alone. It returns false while a page would still be painted without that.
 */
export function useLook(user: User | null | undefined, route: Route): boolean {
  const chosen = useChosen();
  const name = user === null ? null : user?.name;
  const [only, setOnly] = useState<{ user: string; tenant: string }>();
  const [dressed, setDressed] = useState(wornAtFirst !== undefined);
  const usual = chosen ?? (only?.user === name ? only?.tenant : undefined);
  const tenant = name ? (tenantOf(route) ?? usual) : undefined;

  useLayoutEffect(() => {
    if (name === null) {
      setDressed(false);
      remember('tenant');
      void wear();
    }
    if (!name) return;
    const timer = setTimeout(() => setDressed(true), patienceMs);
    return () => clearTimeout(timer);
  }, [name]);

  const unknown = name && !chosen && tenantOf(route) === undefined ? name : undefined;
  useLayoutEffect(() => {
    if (!unknown) return;
    onlyTenant(unknown).then(
      (found) => setOnly({ user: unknown, tenant: found }),
      () => setDressed(true),
    );
  }, [unknown]);

  useLayoutEffect(() => {
    if (name && usual !== undefined) remember('tenant', usual);
  }, [name, usual]);

  useLayoutEffect(() => {
    if (tenant) return follow(tenant, () => setDressed(true));
    if (tenant === '') void wear().then(() => setDressed(true));
  }, [tenant]);

  return dressed;
}
