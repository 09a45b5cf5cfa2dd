import type { Domain, Packs } from '../../api/blocks';
import { formatSize, plural } from '../../format';

export const describePacks = ({ packs, bytes }: Packs) => `${formatSize(bytes)} in ${plural(packs, 'pack')}`;

/** A private domain goes by its tenant's name, as long as it has one. */
export function domainTitle({ name, members }: Pick<Domain, 'name' | 'members'>): string {
  return name.startsWith('tenant-') ? (members[0] ?? name) : name;
}
