import { askedCell } from '../api/http';
import type { Tenant } from '../api/tenants';
import { Store } from './store';
import { stored } from './stored';

/** The name of the tenant that this browser works in, `allTenants`, or empty until the user has picked. */
export const chosenTenant = stored('tenant', '');
export const allTenants = '*';

/** The user's tenants, as last listed. */
export const ownTenants = new Store<Tenant[]>([]);

/** Search, locks and reviews are those of the chosen tenant's cell. It is kept, since a page asks for them before it has the list. */
const chosenCell = stored('cell', '');

function followCell(): void {
  if (ownTenants.value.length > 0 || chosenTenant.value === '') {
    const tenant = ownTenants.value.find(({ name }) => name === chosenTenant.value);
    // Only a tenant of another cell comes without its policy.
    chosenCell.set(tenant && tenant.revision === undefined ? tenant.cell : '');
  }
  askedCell.set(chosenCell.value || undefined);
}
followCell();
chosenTenant.subscribe(followCell);
ownTenants.subscribe(followCell);
