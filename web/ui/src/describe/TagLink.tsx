import type { ComponentChildren } from 'preact';
import type { Place } from '../api/files';
import { links } from '../routing/routes';

/** Leads to all that has the tag, anywhere on the branch. */
export function TagLink({
  place,
  name,
  children,
}: {
  place: Place;
  name: string;
  children?: ComponentChildren;
}) {
  return (
    <span class="tag">
      <a class="line" href={links.place({ ...place, path: '' }, undefined, { tag: name })}>
        {name}
      </a>
      {children}
    </span>
  );
}
