import { useState } from 'preact/hooks';
import { ApiError } from '../../api/error';
import {
  type Definition,
  deleteSubscription,
  listSubscriptions,
  noTenant,
  putSubscription,
  rewindSubscription,
  type Subscription,
} from '../../api/subscriptions';
import { ask, tell } from '../../components/Dialog';
import { NameField } from '../../components/fields';
import { Choice, Field, type Values } from '../../components/Form';
import { Secret } from '../../components/Secret';

/** The tenant of a page, and how to load it again. */
export interface Scope {
  tenant: string;
  reload: () => void;
}

async function save({ tenant, reload }: Scope, name: string, definition: Definition): Promise<void> {
  const { secret } = await putSubscription(tenant, name, definition);
  reload();
  if (!secret) return;
  const hint = 'It is not shown again. Give it to a Standard Webhooks library in the receiver.';
  tell(`Secret of ${name}`, <Secret label="Signing secret" value={secret} hint={hint} />);
}

function DefinitionFields({ topics, url }: Definition) {
  return (
    <>
      {url !== undefined && (
        <Field
          label="URL"
          name="url"
          type="url"
          defaultValue={url}
          required
          placeholder="https://example.com/hook"
          hint="Each event is posted here as JSON."
        />
      )}
      <Field
        label="Topics"
        name="topics"
        defaultValue={topics.join(' ')}
        required
        hint="With spaces between them. * stands for one part and > for the rest, so cairn.> is all."
      />
    </>
  );
}

const definitionOf = ({ text }: Values): Definition => ({
  topics: text('topics')
    .split(/[\s,]+/)
    .filter(Boolean),
  url: text('url').trim() || undefined,
});

export function askNew(scope: Scope, kind: 'subscription' | 'webhook'): void {
  const topics = [scope.tenant === noTenant ? 'cairn.>' : 'cairn.content.file.>'];
  ask({
    title: `New ${kind}`,
    submit: `Create ${kind}`,
    body: (
      <>
        <NameField label="Name" />
        <DefinitionFields topics={topics} url={kind === 'webhook' ? '' : undefined} />
      </>
    ),
    async action(values) {
      const name = values.text('name');
      // The call that makes one would change an existing one.
      if ((await listSubscriptions(scope.tenant)).some((other) => other.name === name))
        throw new ApiError(409, { detail: `The name ${name} is taken. Choose another.` });
      await save(scope, name, definitionOf(values));
    },
  });
}

export function askEdit(scope: Scope, { name, topics, url }: Subscription): void {
  ask({
    title: `Edit ${name}`,
    submit: 'Save',
    body: <DefinitionFields topics={topics} url={url} />,
    action: (values) => save(scope, name, definitionOf(values)),
  });
}

export function askNewSecret(scope: Scope, { name, topics, url }: Subscription): void {
  ask({
    title: `Replace the secret of ${name}?`,
    submit: 'Replace',
    body: (
      <p>The old one stops at once. Whatever the receiver refuses until it has the new one is retried.</p>
    ),
    action: () => save(scope, name, { topics, url, new_secret: true }),
  });
}

export function askTakeOver(scope: Scope, { name, owner, topics, url }: Subscription): void {
  ask({
    title: `Take ${name} over from ${owner}?`,
    submit: 'Take over',
    body: (
      <p>
        It keeps its position, and gets the events that you may read.{' '}
        {url ? `They go to ${url}, signed with a new secret.` : `${owner} can no longer pull it.`}
      </p>
    ),
    action: () => save(scope, name, { topics, url, take_over: true }),
  });
}

const places = [
  ['time', 'A time'],
  ['start', 'The very first event'],
  ['now', 'Now, dropping all that wait'],
] as const;

function RewindFields() {
  const [place, setPlace] = useState('time');
  return (
    <>
      <div onChange={({ target }) => target instanceof HTMLSelectElement && setPlace(target.value)}>
        <Choice label="Go on from" name="place" options={places} />
      </div>
      {place === 'time' && (
        <Field label="Time" name="time" type="datetime-local" required hint="In your own time zone." />
      )}
    </>
  );
}

export function askRewind({ tenant, reload }: Scope, { name }: Subscription): void {
  ask({
    title: `Rewind ${name}`,
    submit: 'Rewind',
    body: <RewindFields />,
    action({ text }) {
      const to = text('place') === 'time' ? new Date(text('time')).toISOString() : text('place');
      return rewindSubscription(tenant, name, to).then(reload);
    },
  });
}

export function askDelete(tenant: string, { name }: Subscription, done: () => void): void {
  ask({
    title: `Delete ${name}?`,
    submit: 'Delete',
    danger: true,
    body: <p>It gets no more events, and its position is forgotten. The events themselves stay.</p>,
    action: () => deleteSubscription(tenant, name).then(done),
  });
}
