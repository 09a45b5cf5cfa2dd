import { useRef, useState } from 'preact/hooks';
import { Field } from './Form';

/** A link or token that is shown once, to be copied. */
export function Secret({ label, value, hint }: { label: string; value: string; hint: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [copied, setCopied] = useState<string>();

  const copy = async () => {
    box.current?.querySelector('input')?.select();
    try {
      await navigator.clipboard.writeText(value);
      setCopied('Copied');
    } catch {
      // There is no clipboard API on plain http.
      setCopied('Press Ctrl+C');
    }
  };

  return (
    <div class="secret" ref={box}>
      <Field
        label={label}
        value={value}
        hint={hint}
        readOnly
        onFocus={(event) => event.currentTarget.select()}
      />
      <button type="button" onClick={() => void copy()}>
        {copied ?? 'Copy'}
      </button>
    </div>
  );
}
