import { useId, useState } from 'preact/hooks';
import { type ApiError, toApiError } from '../api/error';
import type { Place } from '../api/files';
import { changeNotes, listTags, type NotesChange, type Tag } from '../api/notes';
import { IconButton } from '../components/IconButton';
import { Failure } from '../components/Notice';
import { TagLink } from './TagLink';

interface Props {
  place: Place;
  tags: string[];
  writable: boolean;
  onChange: () => void;
}

export function Tags({ place, tags, writable, onChange }: Props) {
  const [typed, setTyped] = useState('');
  const [inUse, setInUse] = useState<Tag[]>([]);
  const [error, setError] = useState<ApiError>();
  const id = useId();

  const change = async (wanted: NotesChange): Promise<boolean> => {
    const failure = await changeNotes(place, wanted).then(() => undefined, toApiError);
    setError(failure);
    onChange();
    return !failure;
  };

  const add = async () => {
    const names = typed
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean);
    setTyped('');
    if (names.length > 0 && !(await change({ add_tags: names }))) setTyped((since) => since || typed);
  };

  // Suggestions are a help that the field works without.
  const suggest = () => listTags({ ...place, path: '' }).then(setInUse, () => undefined);

  return (
    <section>
      <h3>Tags</h3>
      {tags.length > 0 && (
        <ul class="tags" aria-label="Tags">
          {tags.map((name) => (
            <li key={name}>
              <TagLink place={place} name={name}>
                {writable && (
                  <IconButton
                    icon="x"
                    label={`Remove the tag ${name}`}
                    onClick={() => void change({ remove_tags: [name] })}
                  />
                )}
              </TagLink>
            </li>
          ))}
        </ul>
      )}
      {tags.length === 0 && !writable && <p class="muted">No tags yet.</p>}
      {writable && (
        <form
          class="add-tag"
          onSubmit={(event) => {
            event.preventDefault();
            void add();
          }}
        >
          <input
            aria-label="Add a tag"
            placeholder="Add a tag"
            list={id}
            autocapitalize="off"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onFocus={() => void suggest()}
          />
          <button>Add</button>
          <datalist id={id}>
            {inUse
              .filter(({ name }) => !tags.includes(name))
              .map(({ name }) => (
                <option key={name} value={name} />
              ))}
          </datalist>
        </form>
      )}
      <Failure error={error} />
    </section>
  );
}
