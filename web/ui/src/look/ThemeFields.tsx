import type { Theme } from '../api/styles';
import { Field } from '../components/Form';

/** With each, the colour at which its picker opens. */
const colours = [
  ['primary', 'Buttons', '#1d6fb8'],
  ['accent', 'Links', '#0b62c4'],
  ['header', 'Header', '#f6f8fa'],
  ['background', 'Background', '#ffffff'],
  ['text', 'Text', '#1f2328'],
] as const;

/** Calls the parts that a refusal names by their labels here. */
export function relabelled({ message }: Error): Error {
  const labelOf = (field: string) => colours.find(([name]) => name === field)?.[1] ?? 'Font';
  return new Error(
    message
      .replace(/^(light|dark)_css\b/, 'The CSS of the $1 slot')
      .replace(
        /^(light|dark)_theme: (\w+)/,
        (_, slot: string, field: string) => `In the ${slot} slot, ${labelOf(field)}`,
      ),
  );
}

/** A picker takes six digits only. */
function sixDigits(colour = ''): string | undefined {
  const long = /^#[\da-f]{3}$/i.test(colour) ? colour.replace(/\w/g, '$&$&') : colour;
  return /^#[\da-f]{6}$/i.test(long) ? long : undefined;
}

export function ThemeFields({ theme, onChange }: { theme: Theme; onChange: (theme: Theme) => void }) {
  const setter = (name: keyof Theme) => (event: { currentTarget: HTMLInputElement }) =>
    onChange({
      ...theme,
      [name]: name === 'font' ? event.currentTarget.value : event.currentTarget.value.trim(),
    });
  return (
    <div class="theme-fields">
      {colours.map(([name, label, usual]) => (
        <div key={name} class="colour-field">
          <Field label={label} placeholder="As usual" value={theme[name] ?? ''} onInput={setter(name)} />
          <input
            type="color"
            aria-label={`Pick the colour for ${label.toLowerCase()}`}
            value={sixDigits(theme[name]) ?? usual}
            onInput={setter(name)}
          />
        </div>
      ))}
      <Field label="Font" placeholder="Such as Georgia" value={theme.font ?? ''} onInput={setter('font')} />
    </div>
  );
}
