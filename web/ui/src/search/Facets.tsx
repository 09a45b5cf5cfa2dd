import { useState } from 'preact/hooks';
import type { FacetName, FacetValue, Search } from '../api/search';
import { Icon } from '../components/Icon';
import { links } from '../routing/routes';

const fewValues = 6;

const titles: [FacetName, string][] = [
  ['repo', 'Repository'],
  ['path', 'Folder'],
  ['type', 'Type'],
  ['tag', 'Tag'],
  ['author', 'Last changed by'],
  ['date', 'Last changed'],
  ['locked', 'Lock'],
];

const wording: Partial<Record<FacetName, Record<string, string>>> = {
  date: {
    day: 'Since yesterday',
    week: 'In the past week',
    month: 'In the past month',
    year: 'In the past year',
    older: 'Over a year ago',
  },
  locked: { true: 'Locked', false: 'Not locked' },
};

/** The address of the search with a filter added, or taken away if it is there. */
function toggled(search: Search, filter: string): string {
  const { filters = [] } = search;
  const others = filters.filter((one) => one !== filter);
  return links.search({
    ...search,
    page: 1,
    filters: filters.includes(filter) ? others : [...others, filter],
  });
}

export function Facets({ search, facets }: { search: Search; facets: Record<FacetName, FacetValue[]> }) {
  return (
    <>
      {titles
        .filter(([name]) => facets[name].length > 0 && !(name === 'repo' && search.repo))
        .map(([name, title]) => (
          <Facet key={name} {...{ search, name, title }} values={facets[name]} />
        ))}
    </>
  );
}

interface FacetProps {
  search: Search;
  name: FacetName;
  title: string;
  values: FacetValue[];
}

function Facet({ search, name, title, values }: FacetProps) {
  const [all, setAll] = useState(false);
  return (
    <div role="group" aria-label={title}>
      <h2 class="muted">{title}</h2>
      {(all ? values : values.slice(0, fewValues)).map(({ value, count, filter }) => (
        <a
          key={filter}
          href={toggled(search, filter)}
          title={filter}
          aria-current={search.filters?.includes(filter)}
        >
          <span class="line grow">{wording[name]?.[value] ?? value}</span>{' '}
          <span class="muted small">{count.toLocaleString('en')}</span>
        </a>
      ))}
      {values.length > fewValues && (
        <button class="quiet small" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Fewer' : `${values.length - fewValues} more`}
        </button>
      )}
    </div>
  );
}

/** The chosen filters, which can be removed here even when no file meets them. */
export function Chosen({ search }: { search: Search }) {
  return (
    <>
      {search.filters?.map((filter) => (
        <a
          key={filter}
          class="button chosen-filter"
          href={toggled(search, filter)}
          aria-label={`Remove ${filter}`}
        >
          <span class="line">{filter}</span>
          <Icon name="x" />
        </a>
      ))}
    </>
  );
}
