import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Form } from '../components/Form';
import { isTyping } from '../focus';

interface Props {
  label: string;
  submit: string;
  text: string;
  onInput: (text: string) => void;
  action: () => Promise<unknown>;
  /** With it, the box was opened by the user, and takes the focus. */
  onCancel?: () => void;
  required?: boolean;
  children?: ComponentChildren;
}

/** A box for a few lines of text. Ctrl+Enter sends it. */
export function Composer({ label, submit, text, onInput, action, onCancel, required, children }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const opened = useRef(!!onCancel);
  useLayoutEffect(() => {
    // A box that comes back with its unsent text must not catch what is being typed elsewhere.
    if (opened.current && navigator.userActivation.isActive && !isTyping()) box.current?.focus();
  }, []);

  return (
    <Form submit={submit} action={action} onCancel={onCancel}>
      <textarea
        ref={box}
        aria-label={label}
        placeholder={label}
        rows={3}
        required={required}
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
            event.currentTarget.form?.requestSubmit();
        }}
      />
      {children}
    </Form>
  );
}
