import type { TenantPolicy } from '../../api/policy';
import { Notice } from '../../components/Notice';

const moment = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

export const isDeleted = ({ state }: TenantPolicy) => state === 'deleted' || state === 'erasing';

/** Says why a tenant is not served as usual, if it is not. */
export function standingOf({ state, erase_after, moving_to }: TenantPolicy): string | undefined {
  switch (state) {
    case 'suspended':
      return 'Suspended. Its data is kept, but nobody can read or change it.';
    case 'deleted':
      return `Deleted. It can be restored until ${moment.format(new Date(erase_after ?? 0))}, and is then erased.`;
    case 'erasing':
      return 'Its data is being erased.';
    case 'active':
      return moving_to && `Read-only while it moves to the cell ${moving_to}.`;
  }
}

export function Standing({ tenant }: { tenant: TenantPolicy }) {
  const text = standingOf(tenant);
  return text ? <Notice tone="warning">{text}</Notice> : null;
}
