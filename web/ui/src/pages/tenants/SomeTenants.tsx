import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Filter, passes } from '../../components/Filter';
import { plural } from '../../format';

const mostShown = 8;

interface Props<T> {
  tenants: T[];
  children: (tenant: T) => ComponentChildren;
}

/** Shows each of a few tenants. Each costs requests, so among many the user finds those that they want. */
export function SomeTenants<T extends { name: string }>({ tenants, children }: Props<T>) {
  const [typed, setTyped] = useState('');
  const found = tenants.filter(({ name }) => passes(typed, name));
  const exact = found.filter(({ name }) => name === typed.trim());
  const shown = [...new Set([...exact, ...found.slice(0, mostShown)])];
  return (
    <>
      <Filter label="Find a tenant" among={tenants} value={typed} onInput={setTyped} />
      {shown.map(children)}
      {found.length === 0 && typed !== '' && <p class="muted">No tenant has that in its name.</p>}
      {found.length > shown.length && (
        <p class="muted">
          And {plural(found.length - shown.length, 'more tenant')}. Find one by its name above.
        </p>
      )}
    </>
  );
}
