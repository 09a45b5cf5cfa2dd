import { useCallback, useState } from 'preact/hooks';
import { type AuditEntry, auditExportUrl, type AuditFilter, auditKinds, readAudit } from '../../api/audit';
import { Blank } from '../../components/Blank';
import { Choice, Field, Form, type Values } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Page, Section } from '../../components/Section';
import { ExactTime } from '../../components/Time';
import { usePages } from '../../state/usePages';
import './audit.css';

const kindNames: Record<AuditEntry['kind'], string> = {
  'sign-in': 'Sign-ins',
  refusal: 'Refusals',
  access: 'Changes of access',
  policy: 'Changes of policy',
  unlock: 'Forced unlocks',
};

/** When a day, or one after it, begins where the user is. */
function midnight(day: string, daysLater = 0): string | undefined {
  if (!day) return undefined;
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toISOString();
}

function filterOf({ text }: Values): AuditFilter {
  const given = (name: string) => text(name).trim() || undefined;
  return {
    kind: given('kind'),
    actor: given('actor'),
    tenant: given('tenant'),
    q: given('q'),
    since: midnight(text('since')),
    until: midnight(text('until'), 1),
  };
}

export const AuditPage = () => <Audit />;

/** A tenant's trail as a part of its page or, without a tenant, the operators' as a page. */
export function Audit({ tenant }: { tenant?: string }) {
  const [{ filter, round }, setAsked] = useState<{ filter: AuditFilter; round: number }>({
    filter: {},
    round: 0,
  });
  const show = (values: Values) => {
    setAsked({ filter: filterOf(values), round: round + 1 });
    return Promise.resolve();
  };
  const Frame = tenant ? Section : Page;
  const kinds = auditKinds.filter((kind) => !tenant || kind !== 'sign-in');
  const exports = (['csv', 'json'] as const).map((format) => (
    <a key={format} class="button" download href={auditExportUrl(tenant, filter, format)}>
      Export {format.toUpperCase()}
    </a>
  ));
  return (
    <Frame title="Audit" actions={exports}>
      <div class="audit-filter">
        <Form submit="Show" action={show}>
          <Choice
            label="Kind"
            name="kind"
            options={[['', 'All'], ...kinds.map((kind) => [kind, kindNames[kind]] as const)]}
          />
          <Field label="User" name="actor" />
          {!tenant && <Field label="Tenant" name="tenant" />}
          <Field label="Contains" name="q" />
          <Field label="First day" name="since" type="date" max="9998-12-31" />
          <Field label="Last day" name="until" type="date" max="9998-12-31" />
        </Form>
      </div>
      <Entries key={round} tenant={tenant} filter={filter} />
    </Frame>
  );
}

function Entries({ tenant, filter }: { tenant?: string; filter: AuditFilter }) {
  const pages = usePages(
    useCallback((cursor?: string) => readAudit(tenant, filter, cursor), [tenant, filter]),
  );
  return (
    <Loaded from={pages}>
      {(loaded) => {
        const entries = loaded.flatMap((page) => page.entries);
        return entries.length === 0 ? (
          <Blank icon="search" title="No entry matches" />
        ) : (
          <ul class="box" aria-label="Audit entries">
            {entries.map((entry) => (
              <Entry key={entry.id} entry={entry} withTenant={!tenant} />
            ))}
          </ul>
        );
      }}
    </Loaded>
  );
}

function Entry({ entry, withTenant }: { entry: AuditEntry; withTenant: boolean }) {
  const { time, kind, action, actor, tenant, target, detail, address, node, count } = entry;
  const refused = kind === 'refusal' || (kind === 'sign-in' && !action.startsWith('sign-in.'));
  const origin = [address && `from ${address}`, node && `on node ${node}`].filter(Boolean).join(' ');
  return (
    <li class="audit-entry">
      <div class="muted small">
        <ExactTime value={time} />
        <div>{origin}</div>
      </div>
      <div>
        <p>
          <strong>{actor ?? 'Unknown caller'}</strong>{' '}
          <span class={refused ? 'badge warning' : 'badge'}>{refused ? `refused: ${action}` : action}</span>{' '}
          <bdi>{target}</bdi>
          {withTenant && tenant && !(target === tenant && /^(tenant|policy)\./.test(action)) && (
            <span class="muted">
              {' in '}
              <bdi>{tenant}</bdi>
            </span>
          )}
          {count > 1 && <strong> · {count.toLocaleString()} times</strong>}
        </p>
        {detail && <p class="muted small">{detail}</p>}
      </div>
    </li>
  );
}
