import { useRef, useState } from 'preact/hooks';
import type { Anchor, Remark } from '../api/requests';
import { Changes } from '../pages/history/Changes';
import '../pages/history/history.css';
import { type Margin, MarginContext } from '../pages/history/margin';
import type { RequestContext } from './context';
import { type Box, NewRemark, unsentBoxes } from './NewRemark';
import { Remarks } from './Remarks';

const longestQuote = 300;

const keyOf = ({ path, side, line }: Anchor) => JSON.stringify(line ? [path, side, line] : [path]);

/** What a request changes, with the comments where they were made. */
export function Files({ seen, ...given }: RequestContext & { seen?: string }) {
  const [boxes, setBoxes] = useState(() => unsentBoxes(given.request));
  // While a comment is written, a save moves neither its box nor its line, until the user asks to see it.
  const steady = useRef(given);
  if (boxes.length === 0 || seen === given.request.commit) steady.current = given;
  const moved = given.request.commit !== steady.current.request.commit;
  const context = moved ? { ...given, request: steady.current.request } : given;
  const { request } = context;
  // The numbers of lines are those of the newest commit, so only a comment that was known before has a place in an older one.
  const known = new Map(steady.current.remarks.map((remark) => [remark.id, remark]));
  const remarks = given.remarks.map((remark) => known.get(remark.id) ?? remark);
  const adrift = (remark: Remark) => !!remark.line && !known.has(remark.id);
  const { tenant, repo, base, commit, state, source, target } = request;
  // A comment whose line has changed goes to the top of its file.
  const placed = Map.groupBy(
    remarks.filter((remark) => !adrift(remark)),
    (remark) => keyOf(remark.outdated ? { path: remark.path } : remark),
  );
  const current = boxes.filter((box) => box.commit === commit);
  const boxesAt = (anchor: Anchor) => current.filter((box) => keyOf(box) === keyOf(anchor));

  const thread = (key: string, shown: Remark[], open: Box[], apart = false) =>
    shown.length + open.length > 0 && (
      <div key={key} class="thread">
        <Remarks {...context} shown={shown} apart={apart} />
        {open.map((box) => (
          <NewRemark
            key={JSON.stringify(box)}
            {...context}
            box={box}
            apart={apart}
            onDone={() => setBoxes((all) => all.filter((other) => other !== box))}
          />
        ))}
      </div>
    );

  const margin: Margin = {
    write(anchor, quote) {
      if (boxesAt(anchor).length === 0)
        setBoxes([...boxes, { ...anchor, commit, quote: quote?.slice(0, longestQuote) }]);
    },
    at: (anchor) => thread(keyOf(anchor), placed.get(keyOf(anchor)) ?? [], boxesAt(anchor)),
    rest(path, drawn) {
      const hidden = (anchor: Anchor) => anchor.path === path && !!anchor.line && !drawn?.(anchor);
      const shown = remarks.filter((remark) =>
        adrift(remark) ? remark.path === path : !remark.outdated && hidden(remark),
      );
      return thread('rest', shown, current.filter(hidden), true);
    },
  };

  if (!base || !commit)
    return <p class="muted">One of its branches is gone, so there is nothing to compare.</p>;
  const place = { tenant, repo, path: '', ref: state === 'open' ? source : target };
  const earlier = boxes.filter((box) => box.commit !== commit);
  return (
    <MarginContext.Provider value={margin}>
      {thread('earlier', [], earlier, true)}
      <Changes key={base + commit} place={place} from={base} to={commit} at="" />
      {state === 'open' && <p class="muted">To comment on a line of text, choose its number.</p>}
    </MarginContext.Provider>
  );
}
