import { useState } from 'preact/hooks';
import { type Ceilings, setPolicy } from '../../api/policy';
import { Field, Form, type Values } from '../../components/Form';
import { Section } from '../../components/Section';
import { formatSize } from '../../format';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { askDelete, askErase, askRestore, askResume, askSuspend } from './actions';
import { exactSize, parseCeiling } from './amounts';
import { isDeleted } from './standing';
import type { TabProps } from './tabs';
import './tenants.css';

interface Ceiling {
  name: keyof Ceilings;
  label: string;
  bytes: boolean;
}

const ceilings: Ceiling[] = [
  { name: 'max_retained_bytes', label: 'Storage quota', bytes: true },
  { name: 'max_file_bytes', label: 'Largest file', bytes: true },
  { name: 'max_requests', label: 'Requests a second', bytes: false },
  { name: 'max_egress_bytes', label: 'Bytes sent a second', bytes: true },
  { name: 'max_concurrent', label: 'Operations at once', bytes: false },
  { name: 'max_transfers', label: 'Transfers at once', bytes: false },
];

export function Policy(props: TabProps) {
  const editable = props.user.operator && !isDeleted(props.tenant);
  return (
    <>
      <Section title="Policy">{editable ? <PolicyForm {...props} /> : <PolicyList {...props} />}</Section>
      {props.user.operator && props.tenant.state !== 'erasing' && <Lifecycle {...props} />}
    </>
  );
}

function PolicyList({ user, tenant }: TabProps) {
  const shown = ({ name, bytes }: Ceiling) =>
    bytes ? formatSize(tenant[name]) : tenant[name].toLocaleString('en');
  const rows = [
    ...ceilings.map((one) => [one.label, tenant[one.name] ? shown(one) : 'No ceiling']),
    ['Sharing domain', tenant.domain || 'None'],
    ['Cell', tenant.cell],
  ];
  return (
    <>
      {!user.operator && <p class="muted">Only an operator can change it.</p>}
      <dl class="box policy-list">
        {rows.map(([label, value]) => (
          <div key={label}>
            <dt class="muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

/** It keeps what it was opened with, and sends only what was changed here, so that it undoes nobody's change. */
function PolicyForm({ tenant, reload }: TabProps) {
  const [opened] = useState(tenant);
  const [saved, setSaved] = useState(tenant);

  async function save({ text }: Values) {
    const change: Partial<Ceilings> & { domain?: string } = {};
    for (const { name, label, bytes } of ceilings) {
      const value = parseCeiling(label, text(name), bytes);
      if (value !== saved[name]) change[name] = value;
    }
    if (text('domain') !== saved.domain) change.domain = text('domain');
    await setPolicy(tenant.name, change);
    setSaved({ ...saved, ...change });
    reload();
  }

  return (
    <Form submit="Save policy" success="Saved. It holds on every node." action={save}>
      <p class="muted">
        Leave a field empty for no ceiling. Write sizes like 500 MiB or 20 GiB. The tenant is in the cell{' '}
        {tenant.cell}
        {tenant.retained_bytes !== undefined && `, and retains ${formatSize(tenant.retained_bytes)}`}.
      </p>
      <div class="policy-fields">
        {ceilings.map(({ name, label, bytes }) => (
          <Field
            key={name}
            label={label}
            name={name}
            placeholder="No ceiling"
            defaultValue={opened[name] === 0 ? '' : bytes ? exactSize(opened[name]) : String(opened[name])}
          />
        ))}
      </div>
      <Field
        label="Sharing domain"
        name="domain"
        placeholder="None"
        defaultValue={opened.domain}
        hint="Tenants in one domain store equal parts of large files once, if the server allows it. They share no access."
      />
    </Form>
  );
}

function Lifecycle({ tenant: { name, state }, reload }: TabProps) {
  const button = (text: string, ask: typeof askDelete, done = reload) => (
    <button key={text} onClick={() => ask(name, done)}>
      {text}
    </button>
  );
  return (
    <Section title="State">
      <div class="bar">
        {state === 'active' && button('Suspend tenant', askSuspend)}
        {state === 'suspended' && button('Resume tenant', askResume)}
        {state === 'deleted'
          ? [
              button('Restore tenant', askRestore),
              button('Erase now', askErase, () => navigate(links.tenants)),
            ]
          : button('Delete tenant', askDelete)}
      </div>
    </Section>
  );
}
