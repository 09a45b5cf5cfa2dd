import { addRemark, type Anchor, type Standing } from '../api/requests';
import { NewComment } from '../describe/NewComment';
import { unsentIn, useUnsent } from '../describe/unsent';
import type { RequestContext } from './context';
import { placeOf } from './words';

/** What a comment is being written about. A file and a line are those of the commit that was shown. */
export interface Box extends Anchor {
  commit?: string;
  quote?: string;
}

const prefixOf = (id: number) => `request ${id}:`;

export function unsentBoxes(request: Standing): Box[] {
  const prefix = prefixOf(request.id);
  return unsentIn(request)
    .filter(([path, field]) => path && field.startsWith(prefix))
    .map(([, field]) => JSON.parse(field.slice(prefix.length)) as Box);
}

interface Props extends RequestContext {
  box: Box;
  /** It does not stand by what it is about. */
  apart?: boolean;
  /** With it, the box can be put away. */
  onDone?: () => void;
}

export function NewRemark({ box, apart, onDone, request, reload }: Props) {
  const { quote, ...about } = box;
  const unsent = useUnsent({ ...request, path: box.path ?? '' }, prefixOf(request.id) + JSON.stringify(box));
  const [, setDraft] = unsent;
  const cancel = () => {
    setDraft(undefined);
    onDone?.();
  };
  const added = (goesOn: boolean) => {
    if (!goesOn) onDone?.();
    reload();
  };

  return (
    <>
      {apart && (
        <p class="muted small name">
          Your comment on {placeOf(box)}
          {box.commit !== request.commit && ', as it was before more was saved'}
        </p>
      )}
      {apart && quote && <pre class="quote">{quote}</pre>}
      <NewComment
        unsent={unsent}
        add={(text) => addRemark(request, { ...about, text })}
        onAdded={added}
        onCancel={onDone && cancel}
      />
    </>
  );
}
