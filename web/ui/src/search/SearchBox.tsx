import { useLayoutEffect, useRef } from 'preact/hooks';
import { fullName } from '../api/repos';
import type { Search } from '../api/search';
import { Icon } from '../components/Icon';
import { correctAddress, navigate, visit } from '../routing/navigation';
import { links, type Route } from '../routing/routes';
import { useShortcut } from '../state/useShortcut';

const pauseMs = 100;

/** The search that typing on a page starts or goes on with. */
function searchOn(route: Route): Search {
  if (route.page === 'search') return route.search;
  return route.page === 'repo' ? { q: '', repo: fullName(route.place), ref: route.place.ref } : { q: '' };
}

/** All typing makes one entry in the browser's history, so Back leads to where it began. */
function show(q: string): void {
  const { route } = visit.value;
  const address = links.search({ ...searchOn(route), q, page: 1 });
  if (route.page === 'search') {
    correctAddress(address);
    scrollTo(0, 0);
  } else navigate(address);
}

/** The header's field. It only writes the address, and the search page follows that. */
export function SearchBox({ route }: { route: Route }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useShortcut('/', () => {
    input.current?.focus();
    input.current?.select();
  });

  // It follows a navigation at once: by the next render, another key may have been pressed.
  useLayoutEffect(() => {
    let followed: number | undefined;
    const follow = () => {
      if (followed === visit.value.id) return;
      followed = visit.value.id;
      clearTimeout(timer.current);
      const { q } = searchOn(visit.value.route);
      if (input.current && input.current.value !== q) input.current.value = q;
    };
    follow();
    return visit.subscribe(follow);
  }, []);

  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        clearTimeout(timer.current);
        show(input.current?.value ?? '');
        // A phone's keyboard would cover the results.
        if (matchMedia('(pointer: coarse)').matches) input.current?.blur();
      }}
    >
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        aria-keyshortcuts="/"
        placeholder={searchOn(route).repo ? 'Search this repository' : 'Search'}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={({ currentTarget: { value } }) => {
          clearTimeout(timer.current);
          if (value.trim() || route.page === 'search') timer.current = setTimeout(() => show(value), pauseMs);
        }}
      />
    </form>
  );
}
