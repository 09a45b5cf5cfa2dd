const fewItems = 7;

const folded = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** Whether one of `texts` has what was typed in it. Case and accents do not count. */
export const passes = (typed: string, ...texts: string[]) =>
  typed === '' || texts.some((text) => folded(text).includes(folded(typed.trim())));

interface Props {
  label: string;
  among?: unknown[];
  value: string;
  onInput: (value: string) => void;
}

/** A field that narrows a list. A list that can be taken in at a glance gets none. */
export function Filter({ label, among = [], value, onInput }: Props) {
  if (among.length <= fewItems && value === '') return null;
  return (
    <input
      class="filter"
      aria-label={label}
      placeholder={label}
      autocapitalize="off"
      spellcheck={false}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}
