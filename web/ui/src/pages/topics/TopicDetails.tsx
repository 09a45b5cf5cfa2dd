import type { Rule, Schema, Topic } from '../../api/topics';
import { Section } from '../../components/Section';

const members: Record<string, string> = {
  viewer: 'Every member',
  editor: 'Editors and admins',
  admin: 'Admins',
  operator: 'Operators',
  nobody: 'Nobody',
};

function admitted({ role, users = [] }: Rule): string {
  const named = `, and the ${users.length === 1 ? 'user' : 'users'} ${users.join(', ')}`;
  return (members[role] ?? role) + (users.length > 0 ? named : '');
}

function typeOf(schema: Schema): string {
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  return schema.format ?? [schema.type ?? 'see the schema'].flat().join(' or ');
}

/** Lists the fields at every depth, each with its type. */
function fieldsOf({ properties = {}, required = [] }: Schema, prefix = ''): [string, string][] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    if (typeof schema === 'boolean') return [];
    const type = typeOf(schema) + (required.includes(name) ? '' : ', optional');
    return [[prefix + name, type], ...fieldsOf(schema, `${prefix}${name}.`)];
  });
}

export function TopicDetails({ topic }: { topic: Topic }) {
  const { name, description, policy, schema, tenant, owner, expires } = topic;
  const facts: [string, string | undefined][] = [
    ['Read by', admitted(policy.read)],
    ['Published by', owner ? admitted(policy.publish) : 'Cairn alone'],
    ['Deleted by', owner && admitted(policy.delete)],
    ['Registered by', owner && `${owner}, in ${tenant ?? ''}`],
    ['Expires', expires && `${new Date(expires).toLocaleString()}, unless it is renewed`],
  ];
  return (
    <Section title={name}>
      {description && <p>{description}</p>}
      <dl class="topic-facts">
        {facts.map(
          ([term, text]) =>
            text && (
              <div key={term}>
                <dt class="muted small">{term}</dt>
                <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
      <ul class="box topic-fields" aria-label="Fields">
        {fieldsOf(schema).map(([field, type]) => (
          <li key={field}>
            <code>{field}</code> <span class="muted small">{type}</span>
          </li>
        ))}
      </ul>
      <details class="topic-json">
        <summary>JSON Schema</summary>
        <pre>{JSON.stringify(schema, null, 2)}</pre>
      </details>
    </Section>
  );
}
