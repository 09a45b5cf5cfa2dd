import { pageSize, queryOf, type Results as Answer, type Search } from '../api/search';
import { Blank } from '../components/Blank';
import { Notice } from '../components/Notice';
import { links } from '../routing/routes';
import { Result } from './Result';

/** The server corrects the whole query. The chosen filters stay apart from what is typed. */
function corrected(search: Search, suggestion: string): Search {
  const filters = queryOf({ ...search, q: '' });
  return suggestion.startsWith(filters)
    ? { ...search, q: suggestion.slice(filters.length), page: 1 }
    : { ...search, q: suggestion, filters: [], page: 1 };
}

export function Results({ search, answer }: { search: Search; answer: Answer }) {
  const { total, hits, behind } = answer;
  const showsRef = /\bref:/i.test(queryOf(search));
  return (
    <>
      {behind && (
        <Notice tone="info">
          There may be more: files are still being indexed, or the search ran out of time. These results
          update by themselves.
        </Notice>
      )}
      {total === 0 && <Nothing search={search} answer={answer} />}
      {hits.length > 0 && (
        <ol class="stack" aria-label="Results">
          {hits.map((hit) => (
            <Result
              key={`${hit.repo} ${hit.ref} ${hit.path}`}
              hit={hit}
              where={[search.repo ? '' : hit.repo, showsRef ? hit.ref : '']}
            />
          ))}
        </ol>
      )}
      {total > 0 && <Pager search={search} last={Math.ceil(total / pageSize)} />}
    </>
  );
}

function Nothing({ search, answer: { suggestion, behind } }: { search: Search; answer: Answer }) {
  const better = suggestion && corrected(search, suggestion);
  return (
    <Blank icon="search" title={behind ? 'No files match yet' : 'No files match'}>
      {better ? (
        <p class="suggestion">
          Did you mean{' '}
          <a class="name" href={links.search(better)}>
            {better.q}
          </a>
          ?
        </p>
      ) : (
        <p>
          Try fewer or other words{search.filters?.length ? ', or remove a filter' : ''}.{' '}
          {search.repo
            ? 'Only this repository was searched.'
            : 'For a branch other than the default, add ref: and its name.'}
        </p>
      )}
    </Blank>
  );
}

function Pager({ search, last }: { search: Search; last: number }) {
  const { page = 1 } = search;
  if (page === 1 && last === 1) return null;
  return (
    <nav class="bar search-pages" aria-label="Pages">
      {page > 1 && (
        <a class="button" href={links.search({ ...search, page: Math.min(page - 1, last) })}>
          Previous
        </a>
      )}
      <span class="muted">
        {page > last ? `The results end on page ${last}.` : `Page ${page} of ${last.toLocaleString('en')}`}
      </span>
      {page < last && (
        <a class="button" href={links.search({ ...search, page: page + 1 })}>
          Next
        </a>
      )}
    </nav>
  );
}
