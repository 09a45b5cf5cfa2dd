import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from 'preact';
import { useId, useState } from 'preact/hooks';
import { toApiError } from '../api/error';
import { Failure, Notice } from './Notice';

export interface Values {
  text: (name: string) => string;
  all: (name: string) => string[];
  files: (name: string) => File[];
}

export interface FormProps {
  submit: string;
  action: (values: Values) => Promise<unknown>;
  danger?: boolean;
  /** Shown once the action has succeeded. */
  success?: string;
  /** Empties the fields once the action has succeeded. */
  clear?: boolean;
  onCancel?: () => void;
  children?: ComponentChildren;
}

function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  const all = (name: string) => data.getAll(name).filter((value) => typeof value === 'string');
  return {
    text: (name) => all(name)[0] ?? '',
    all,
    files: (name) => data.getAll(name).filter((value) => value instanceof File),
  };
}

export function Form({ submit, action, danger, success, clear, onCancel, children }: FormProps) {
  const [status, setStatus] = useState<'idle' | 'busy' | 'done' | Error>('idle');

  const run = async (form: HTMLFormElement) => {
    setStatus('busy');
    try {
      await action(valuesOf(form));
      if (clear) form.reset();
      setStatus('done');
    } catch (error) {
      setStatus(toApiError(error));
    }
  };

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (status !== 'busy') void run(event.currentTarget);
      }}
    >
      {children}
      {status instanceof Error && <Failure error={status} />}
      {status === 'done' && success && <Notice tone="success">{success}</Notice>}
      <div class="actions">
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button class={danger ? 'danger' : 'primary'} aria-disabled={status === 'busy'}>
          {submit}
        </button>
      </div>
    </form>
  );
}

export type FieldProps = InputHTMLAttributes & { label: string; hint?: string };

/** Ties a label and a hint to the control that `children` makes with the given attributes. */
function Labelled({
  label,
  hint,
  children,
}: Pick<FieldProps, 'label' | 'hint'> & { children: (ties: object) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export const Field = ({ label, hint, ...input }: FieldProps) => (
  <Labelled label={label} hint={hint}>
    {(ties) => <input {...ties} autocomplete="off" autocapitalize="off" spellcheck={false} {...input} />}
  </Labelled>
);

export const TextArea = ({
  label,
  hint,
  ...area
}: TextareaHTMLAttributes & { label: string; hint?: string }) => (
  <Labelled label={label} hint={hint}>
    {(ties) => <textarea {...ties} {...area} />}
  </Labelled>
);

interface ChoiceProps {
  label: string;
  name: string;
  options: readonly (readonly [value: string, text: string])[];
  initial?: string;
}

export function Choice({ label, name, options, initial }: ChoiceProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} name={name}>
        {options.map(([value, text]) => (
          <option
            key={value}
            value={value}
            ref={(option) => void option?.toggleAttribute('selected', value === initial)}
          >
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
