import { useCallback, useState } from 'preact/hooks';
import { ApiError } from '../api/error';
import { chooseStyles, getStyleChoice, listStyles, type StyleChoice } from '../api/styles';
import { Choice, Field, Form, type Values } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import './look.css';

/** Where an operator chooses a tenant's styles. */
export function TenantStyle({ tenant }: { tenant: string }) {
  const loaded = useLoad(
    useCallback(() => Promise.all([getStyleChoice(tenant), listStyles(tenant)]), [tenant]),
  );
  return (
    <Section title="Style" actions={<a href={links.styles}>Edit styles</a>}>
      <Loaded from={loaded}>
        {([choice, styles]) => (
          <ChoiceForm tenant={tenant} choice={choice} names={styles.map(({ name }) => name)} />
        )}
      </Loaded>
    </Section>
  );
}

function ChoiceForm({ tenant, choice, names }: { tenant: string; choice: StyleChoice; names: string[] }) {
  const [rows, setRows] = useState(() =>
    Object.entries(choice.styles_from)
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([version, style], key) => ({ key, version, style })),
  );
  const options = [...new Set(['', ...names])].map((name) => [name, name || 'Cairn’s own look'] as const);

  function save({ text, all }: Values) {
    const versions = all('version').map((version) => version.trim());
    const repeated = versions.find((version, i) => versions.indexOf(version) !== i);
    if (repeated) throw new ApiError(400, { detail: `The version ${repeated} is there twice.` });
    const styles_from = Object.fromEntries(versions.map((version, i) => [version, all('from')[i] ?? '']));
    return chooseStyles(tenant, { style: text('style'), styles_from });
  }

  const add = () => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, version: '', style: '' }]);
  return (
    <Form submit="Save choice" success="Saved. Open pages follow." action={save}>
      <Choice label="Default style" name="style" options={options} initial={choice.style} />
      {rows.map((row) => (
        <div key={row.key} class="style-from">
          <Field label="From version" name="version" defaultValue={row.version} placeholder="2.1" required />
          <Choice label="Use the style" name="from" options={options} initial={row.style} />
          <button type="button" onClick={() => setRows(rows.filter((other) => other !== row))}>
            Remove
          </button>
        </div>
      ))}
      <div class="bar">
        <button type="button" onClick={add}>
          Add a style for a later version
        </button>
        <span class="muted small">The highest version of Cairn that the cell has reached decides.</span>
      </div>
    </Form>
  );
}
