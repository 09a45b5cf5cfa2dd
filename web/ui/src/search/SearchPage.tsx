import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { queryOf, type Results as Answer, type Search, search as ask } from '../api/search';
import { tell } from '../components/Dialog';
import { Loading } from '../components/Loaded';
import { Failure } from '../components/Notice';
import { plural } from '../format';
import { links } from '../routing/routes';
import { useTitle } from '../state/useTitle';
import { Chosen, Facets } from './Facets';
import { Help } from './Help';
import { linkTo } from './Lines';
import { Results } from './Results';
import './search.css';
import { useAnswer } from './useAnswer';
import { useArrowKeys } from './useArrowKeys';

const isEmpty = (search: Search) => queryOf(search).trim() === '';
const nothing: Answer = { total: 0, hits: [] };

export function SearchPage({ search, visitId }: { search: Search; visitId: number }) {
  useTitle(search.q.trim() ? `${search.q.trim()} · Search` : 'Search');
  useArrowKeys();
  const [filtering, setFiltering] = useState(false);
  const { data, error, reload } = useAnswer(
    useCallback(
      async (signal: AbortSignal) => ({ ...(isEmpty(search) ? nothing : await ask(search, signal)), search }),
      [search],
    ),
  );

  // The link that led here may be gone or out of sight, so the keyboard goes on from the top of the results.
  const status = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    if (!document.activeElement?.closest('[role=search]')) status.current?.focus({ preventScroll: true });
    setFiltering(false);
  }, [visitId]);

  // The last answer stays until the next arrives, but does not stand in for one that failed.
  const outdated = data?.search !== search;
  const shown = data && !isEmpty(data.search) && !(error && outdated) ? data : undefined;
  const facets = shown?.total ? shown.facets : undefined;

  return (
    <div class="page wide search-page">
      <Heading search={search} />
      <div class="bar">
        <p class="search-status muted" role="status" tabIndex={-1} ref={status}>
          {shown && plural(shown.total, 'file')}
        </p>
        <Chosen search={search} />
        {facets && (
          <button class="search-filters" aria-expanded={filtering} onClick={() => setFiltering(!filtering)}>
            Filters
          </button>
        )}
      </div>
      <Failure error={error} retry={reload} />
      {shown ? (
        <div class="search-columns" aria-busy={outdated}>
          {facets && (
            <nav class={`facets ${filtering ? 'unfolded' : ''}`} aria-label="Filters">
              <Facets search={search} facets={facets} />
            </nav>
          )}
          <div class="stack grow">
            <Results search={shown.search} answer={shown} />
          </div>
        </div>
      ) : isEmpty(search) ? (
        <>
          <p>Type a file’s name, or words from it, in the field above.</p>
          <Help />
        </>
      ) : (
        !error && <Loading />
      )}
    </div>
  );
}

function Heading({ search }: { search: Search }) {
  const { repo, ref } = search;
  return (
    <div class="bar">
      <h1 class="grow">
        Search in {repo ? <a href={linkTo({ repo, ref, path: '' })}>{repo}</a> : 'all repositories'}
        {ref && ` on ${ref}`}
      </h1>
      {(repo ?? ref) && (
        <a class="button" href={links.search({ q: search.q, filters: search.filters })}>
          Search all repositories
        </a>
      )}
      <button onClick={() => tell('How to search', <Help />)}>How to search</button>
    </div>
  );
}
