import { useRef, useState } from 'preact/hooks';
import type { Anchor } from '../api/requests';
import { unsentIn } from '../describe/unsent';
import { Changes } from '../pages/history/Changes';
import '../pages/history/history.css';
import { type Margin, MarginContext } from '../pages/history/margin';
import type { RequestContext } from './context';
import { fieldOf, Thread } from './Remarks';

/** What a request changes, with the comments where they were made. */
export function Files({ seen, ...given }: RequestContext & { seen?: string }) {
  const keyOf = (anchor: Anchor) => JSON.stringify([anchor.path, fieldOf(given.request.id, anchor)]);
  const [writing, setWriting] = useState(() =>
    unsentIn(given.request)
      .filter(([path, field]) => path && `${field} `.startsWith(`${fieldOf(given.request.id, {})} `))
      .map((key) => JSON.stringify(key)),
  );
  // While a comment is written, a save moves neither its box nor its line, until the user asks to see it.
  const steady = useRef(given);
  if (writing.length === 0 || seen === given.request.commit) steady.current = given;
  const moved = given.request.commit !== steady.current.request.commit;
  const context = moved ? { ...given, request: steady.current.request } : given;
  const { request, remarks } = context;
  // A comment whose line has changed goes to the top of its file.
  const placed = Map.groupBy(remarks, (remark) => keyOf(remark.outdated ? { path: remark.path } : remark));

  const margin: Margin = {
    write: (anchor) => setWriting([...writing, keyOf(anchor)]),
    at(anchor) {
      const key = keyOf(anchor);
      const shown = placed.get(key) ?? [];
      const open = writing.includes(key);
      const done = () => setWriting((keys) => keys.filter((other) => other !== key));
      if (shown.length === 0 && !open) return null;
      return <Thread key={key} {...context} shown={shown} anchor={anchor} writing={open} onDone={done} />;
    },
  };

  const { tenant, repo, base, commit, state, source, target } = request;
  if (!base || !commit)
    return <p class="muted">One of its branches is gone, so there is nothing to compare.</p>;
  const place = { tenant, repo, path: '', ref: state === 'open' ? source : target };
  return (
    <MarginContext.Provider value={margin}>
      <Changes key={base + commit} place={place} from={base} to={commit} at="" />
      {state === 'open' && <p class="muted">To comment on a line of text, choose its number.</p>}
    </MarginContext.Provider>
  );
}
