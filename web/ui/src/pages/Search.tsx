import { useCallback, useEffect } from 'preact/hooks';
import { type Hit, search } from '../api/search';
import { Blank } from '../components/Blank';
import { Icon } from '../components/Icon';
import { Loaded } from '../components/Loaded';
import { Notice } from '../components/Notice';
import { Page } from '../components/Section';
import { plural } from '../format';
import { links } from '../routing/routes';
import { usePages } from '../state/usePages';

const catchUpMs = 1000;

export function Search({ q, repo }: { q: string; repo?: string }) {
  return (
    <Page
      title={q ? `Search for “${q}”` : 'Search'}
      actions={repo && <a href={links.search(q)}>Search all repositories</a>}
    >
      {q ? (
        <Results q={q} repo={repo} />
      ) : (
        <Blank icon="search" title="Type a file’s name or words from it in the box above" />
      )}
    </Page>
  );
}

function Results({ q, repo }: { q: string; repo?: string }) {
  const results = usePages(useCallback((cursor?: string) => search(q, repo, cursor), [q, repo]));
  const { data, reload } = results;
  const { total = 0, behind } = data?.[0] ?? {};

  useEffect(() => {
    if (!behind) return;
    const timer = setTimeout(reload, catchUpMs);
    return () => clearTimeout(timer);
  }, [data, behind, reload]);

  return (
    <Loaded from={results}>
      {(pages) => (
        <>
          {behind && (
            <Notice tone="info">
              Recent changes are still being indexed. These results update by themselves.
            </Notice>
          )}
          {total === 0 ? (
            <Blank icon="search" title="No files match">
              <p>Try fewer or other words. Search covers names and text on the default branch.</p>
            </Blank>
          ) : (
            <p class="muted" role="status">
              {plural(total, 'file')} {repo && `in ${repo}`}
            </p>
          )}
          {pages
            .flatMap((page) => page.hits)
            .map((hit) => (
              <Result
                key={`${hit.repo}/${hit.path}`}
                hit={hit}
                narrowed={repo ? undefined : links.search(q, hit.repo)}
              />
            ))}
        </>
      )}
    </Loaded>
  );
}

function Result({ hit, narrowed }: { hit: Hit; narrowed?: string }) {
  const [tenant = '', repo = ''] = hit.repo.split('/');
  return (
    <article class="box">
      <div class="box-header">
        <Icon name="file" />
        <a class="name grow" href={links.place({ tenant, repo, path: hit.path })}>
          {hit.path}
        </a>
        <a class="badge" href={narrowed} title={narrowed && `Search only ${hit.repo}`}>
          {hit.repo}
        </a>
      </div>
      {hit.fragments?.map((html) => (
        <Excerpt key={html} html={html} />
      ))}
    </article>
  );
}

/** Rebuilds a fragment from its text and marks, so that no markup from a file can reach the page. */
function Excerpt({ html }: { html: string }) {
  const nodes = new DOMParser().parseFromString(`<body>${html}`, 'text/html').body.childNodes;
  return (
    <pre class="excerpt">
      {[...nodes].map((node) =>
        node.nodeName === 'MARK' ? <mark>{node.textContent}</mark> : node.textContent,
      )}
    </pre>
  );
}
