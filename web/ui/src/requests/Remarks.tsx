import { addRemark, type Anchor, deleteRemark, type Remark } from '../api/requests';
import { IconButton } from '../components/IconButton';
import { Time } from '../components/Time';
import { askDeleteComment } from '../describe/askDeleteComment';
import { NewComment } from '../describe/NewComment';
import { useUnsent } from '../describe/unsent';
import type { RequestContext } from './context';

interface Props extends RequestContext {
  shown: Remark[];
  anchor: Anchor;
  writing: boolean;
  /** With it, the box for a new comment can be put away. */
  onDone?: () => void;
}

/** The name under which a comment that is being typed is kept, beside its path. */
export const fieldOf = (id: number, { side, line }: Anchor) =>
  ['request', id, ...(line ? [side, line] : [])].join(' ');

/** The comments on a request, a file or a line, and a box for one more. */
export function Thread({ shown, anchor, writing, onDone, ...context }: Props) {
  const { request, reload } = context;
  const unsent = useUnsent({ ...request, path: anchor.path ?? '' }, fieldOf(request.id, anchor));
  const [draft, setDraft] = unsent;
  const finish = () => {
    setDraft(undefined);
    onDone?.();
  };
  const add = (text: string) =>
    addRemark(request, { ...anchor, text, commit: anchor.path && request.commit });
  const added = (goesOn: boolean) => {
    if (!goesOn) onDone?.();
    reload();
  };
  if (shown.length === 0 && !writing && !draft) return null;

  return (
    <div class="thread">
      {shown.length > 0 && (
        <ol class="comments" aria-label="Comments">
          {shown.map((remark) => (
            <Said key={remark.id} {...context} remark={remark} withPlace={remark.path !== anchor.path} />
          ))}
        </ol>
      )}
      {(writing || draft) && (
        <NewComment unsent={unsent} add={add} onAdded={added} onCancel={onDone && finish} />
      )}
    </div>
  );
}

function Said({ remark, withPlace, ...context }: RequestContext & { remark: Remark; withPlace: boolean }) {
  const { request, me, isAdmin, reload } = context;
  const { id, author, time, text, verdict, path, line, quote, outdated } = remark;
  return (
    <li>
      <div class="bar">
        <span class="grow">
          <strong>{author}</strong> {verdict === 'approve' && <span class="badge success">approved</span>}
          {verdict === 'changes' && <span class="badge error">asked for changes</span>}{' '}
          <span class="muted small name">
            {withPlace && `on ${path ?? ''}${line ? `, line ${line}` : ''} · `}
            <Time value={time} />
            {outdated && ' · it has changed since'}
          </span>
        </span>
        {!verdict && (author === me || isAdmin) && (
          <IconButton
            icon="trash"
            label={`Delete the comment by ${author}`}
            onClick={() => askDeleteComment(() => deleteRemark(request, id).then(reload))}
          />
        )}
      </div>
      {(withPlace || outdated) && quote && <pre class="quote">{quote}</pre>}
      {text && <p class="name">{text}</p>}
    </li>
  );
}
