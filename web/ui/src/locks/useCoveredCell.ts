import { useCallback } from 'preact/hooks';
import type { User } from '../api/accounts';
import { listCells } from '../api/cells';
import { askedCell } from '../api/http';
import { useStore } from '../state/store';
import { ownTenants } from '../state/tenant';
import { useLoad } from '../state/useLoad';

/** The cell whose locks are listed, if the user knows of several. */
export function useCoveredCell({ operator }: User): string | undefined {
  const tenants = useStore(ownTenants);
  const asked = useStore(askedCell);
  const survey = useLoad(useCallback(async () => (operator ? listCells() : undefined), [operator])).data;
  const cells = survey?.cells ?? [];
  if (cells.length <= 1 && tenants.every(({ cell }) => cell === tenants[0]?.cell)) return undefined;
  const home =
    cells.find(({ self }) => self)?.name ?? tenants.find(({ revision }) => revision !== undefined)?.cell;
  return asked ?? home;
}
