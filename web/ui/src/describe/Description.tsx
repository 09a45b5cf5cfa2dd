import { ApiError, toApiError } from '../api/error';
import type { Place } from '../api/files';
import { changeNotes, type Notes } from '../api/notes';
import { IconButton } from '../components/IconButton';
import { Notice } from '../components/Notice';
import { Composer } from './Composer';
import { useUnsent } from './unsent';

interface Props {
  place: Place;
  notes: Notes;
  writable: boolean;
  onChange: () => void;
}

export function Description({ place, notes: { description, version }, writable, onChange }: Props) {
  const [draft, setDraft, sent] = useUnsent(place, 'description');
  const overtaken = draft && draft.version !== version && draft.text !== description;

  const save = async () => {
    try {
      // If `version` is newer than the draft, the user has that description before their eyes.
      const saved = await changeNotes(place, { description: draft?.text, version });
      sent(({ text }) => ({ text, version: saved.version }));
    } catch (error) {
      if (toApiError(error).status !== 412) throw error;
      throw new ApiError(412, { detail: 'Somebody has just changed it. Read their text, then save again.' });
    } finally {
      onChange();
    }
  };

  return (
    <section>
      <div class="bar">
        <h3 class="grow">Description</h3>
        {writable && (
          <IconButton
            icon="pencil"
            label="Edit the description"
            aria-expanded={!!draft}
            onClick={() => setDraft(draft ?? { text: description, version })}
          />
        )}
      </div>
      {draft && writable ? (
        <Composer
          label="What is this for?"
          submit={overtaken ? 'Replace with mine' : 'Save description'}
          text={draft.text}
          onInput={(text) => setDraft({ ...draft, text })}
          action={save}
          onCancel={() => setDraft(undefined)}
        >
          {overtaken && (
            <Notice tone="warning">
              While you typed, it became: <q class="name">{description}</q>
            </Notice>
          )}
        </Composer>
      ) : (
        <p class={description ? 'name' : 'muted'}>{description || 'No description yet.'}</p>
      )}
    </section>
  );
}
