import type { Place } from '../api/files';
import { addComment, type Comment, deleteComment, editComment } from '../api/notes';
import { Menu } from '../components/Menu';
import { Time } from '../components/Time';
import { askDeleteComment } from './askDeleteComment';
import { Composer } from './Composer';
import { NewComment } from './NewComment';
import { useUnsent } from './unsent';

interface Props {
  place: Place;
  user: string;
  isAdmin: boolean;
  onChange: () => void;
}

export function Comments({ comments, ...props }: Props & { comments: Comment[] }) {
  const { place, onChange } = props;
  const unsent = useUnsent(place, 'comment');

  return (
    <section>
      <h3>Comments</h3>
      {comments.length > 0 && (
        <ol class="comments" aria-label="Comments">
          {comments.map((comment) => (
            <Shown key={comment.id} comment={comment} {...props} />
          ))}
        </ol>
      )}
      <NewComment unsent={unsent} add={(text) => addComment(place, text)} onAdded={() => onChange()} />
    </section>
  );
}

function Shown({ comment, place, user, isAdmin, onChange }: Props & { comment: Comment }) {
  const { id, author, time, text, edited } = comment;
  const [draft, setDraft, sent] = useUnsent(place, `comment ${id}`);

  const save = async () => {
    await editComment(place, id, draft?.text ?? text);
    sent((typed) => typed);
    onChange();
  };

  const askDelete = () => askDeleteComment(() => deleteComment(place, id).then(onChange));

  return (
    <li>
      <div class="bar">
        <span class="grow">
          <strong>{author}</strong>{' '}
          <span class="muted small">
            <Time value={time} />
            {edited && ' · edited'}
          </span>
        </span>
        {(author === user || isAdmin) && (
          <Menu label={`Actions for the comment by ${author}`}>
            {author === user && <button onClick={() => setDraft(draft ?? { text })}>Edit</button>}
            <button onClick={askDelete}>Delete</button>
          </Menu>
        )}
      </div>
      {draft ? (
        <Composer
          label="Your comment"
          submit="Save comment"
          text={draft.text}
          required
          onInput={(typed) => setDraft({ text: typed })}
          action={save}
          onCancel={() => setDraft(undefined)}
        />
      ) : (
        <p class="name">{text}</p>
      )}
    </li>
  );
}
