import { deleteRemark, type Remark } from '../api/requests';
import { IconButton } from '../components/IconButton';
import { Time } from '../components/Time';
import { askDeleteComment } from '../describe/askDeleteComment';
import type { RequestContext } from './context';
import { placeOf } from './words';

/** Comments on a request, a file or a line. `apart` says that they do not stand by what they are about. */
export function Remarks({ shown, apart, ...context }: RequestContext & { shown: Remark[]; apart?: boolean }) {
  if (shown.length === 0) return null;
  return (
    <ol class="comments" aria-label="Comments">
      {shown.map((remark) => (
        <Said key={remark.id} {...context} remark={remark} withPlace={!!apart && !!remark.path} />
      ))}
    </ol>
  );
}

function Said({ remark, withPlace, ...context }: RequestContext & { remark: Remark; withPlace: boolean }) {
  const { request, me, isAdmin, reload } = context;
  const { id, author, time, text, verdict, quote, outdated } = remark;
  return (
    <li>
      <div class="bar">
        <span class="grow">
          <strong>{author}</strong> {verdict === 'approve' && <span class="badge success">approved</span>}
          {verdict === 'changes' && <span class="badge error">asked for changes</span>}{' '}
          <span class="muted small name">
            {withPlace && `on ${placeOf(remark)} · `}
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
