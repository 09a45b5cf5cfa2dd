import { Composer } from './Composer';
import { nextComment, type useUnsent } from './unsent';

interface Props {
  unsent: ReturnType<typeof useUnsent>;
  add: (text: string) => Promise<unknown>;
  /** `goesOn` says that more was typed meanwhile, which is still in the box. */
  onAdded: (goesOn: boolean) => void;
  onCancel?: () => void;
}

export function NewComment({ unsent: [draft, setDraft, sent], add, onAdded, onCancel }: Props) {
  const text = draft?.text ?? '';
  const send = async () => {
    await add(text);
    onAdded(!!sent(nextComment));
  };

  return (
    <Composer
      label="Write a comment"
      submit="Comment"
      text={text}
      required
      onInput={(typed) => setDraft(typed ? { text: typed } : undefined)}
      action={send}
      onCancel={onCancel}
    />
  );
}
