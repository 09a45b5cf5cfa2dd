import { useCallback, useState } from 'preact/hooks';
import { createToken, deleteToken, listTokens, type Token } from '../api/accounts';
import { ask, tell } from '../components/Dialog';
import { Choice, Field, type Values } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Row } from '../components/Row';
import { Secret } from '../components/Secret';
import { Section } from '../components/Section';
import { Time } from '../components/Time';
import { useLoad } from '../state/useLoad';

const scopes = [
  ['read', 'Read: changes nothing'],
  ['write', 'Write: also saves, pushes and locks'],
  ['admin', 'Admin: also manages members and repositories'],
  ['all', 'All: also manages your account'],
] as const;

const lives = [
  ['7', 'In 7 days'],
  ['30', 'In 30 days'],
  ['90', 'In 90 days'],
  ['365', 'In a year'],
  ['', 'Never'],
] as const;

const dayMs = 24 * 60 * 60 * 1000;
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function TokenFields() {
  const [scope, setScope] = useState('write');
  return (
    <>
      <Field label="Token name" name="name" required hint="Say what will use it, such as “build server”." />
      <div onChange={({ target }) => target instanceof HTMLSelectElement && setScope(target.value)}>
        <Choice label="Scope" name="scope" options={scopes} initial="write" />
      </div>
      {scope !== 'all' && (
        <Field
          label="Only in"
          name="only"
          hint="A tenant, or tenant/repository. Leave it empty for all that you can reach."
        />
      )}
      <Choice label="Expires" name="days" options={lives} initial="90" />
    </>
  );
}

function termsOf({ text }: Values) {
  const [tenant, ...rest] = text('only').trim().replace(/\/$/, '').split('/');
  const days = Number(text('days'));
  const expires = days > 0 ? new Date(Date.now() + days * dayMs).toISOString() : undefined;
  return { scope: text('scope'), tenant, repo: rest.join('/'), expires };
}

function TokenRow({ token, revoke }: { token: Token; revoke: () => void }) {
  const only = [token.tenant, token.repo].filter(Boolean).join('/');
  const end = token.expires ? new Date(token.expires) : undefined;
  const expired = end !== undefined && end.getTime() <= Date.now();
  const detail = (
    <>
      {only && `Only in ${only} · `}Created <Time value={token.created} /> ·{' '}
      {end ? `${expired ? 'Expired' : 'Expires'} ${moment.format(end)}` : 'Never expires'}
    </>
  );
  return (
    <Row icon={expired ? 'alert' : 'lock'} title={token.name} detail={detail}>
      <span class="badge">{expired ? 'expired' : token.scope}</span>
      <button onClick={revoke}>Revoke</button>
    </Row>
  );
}

export function Tokens({ user }: { user: string }) {
  const tokens = useLoad(useCallback(() => listTokens(user), [user]));

  const create = () =>
    ask({
      title: 'New token',
      submit: 'Create token',
      body: <TokenFields />,
      async action(values) {
        const { token } = await createToken(user, values.text('name'), termsOf(values));
        tokens.reload();
        tell(
          'Your new token',
          <Secret label="Token" value={token} hint="Copy it now. It is not shown again." />,
        );
      },
    });

  const revoke = (token: Token) =>
    ask({
      title: `Revoke ${token.name}?`,
      submit: 'Revoke',
      danger: true,
      body: <p>Whatever uses this token loses its access at once.</p>,
      action: () => deleteToken(user, token.id).then(tokens.reload),
    });

  return (
    <Section title="Tokens" actions={<button onClick={create}>New token</button>}>
      <p class="muted">
        A token lets a program act as you. Give it as your password to git, a network drive or the command
        line.
      </p>
      <Loaded from={tokens}>
        {(list) => (
          <ul class="box">
            {list.map((token) => (
              <TokenRow key={token.id} token={token} revoke={() => revoke(token)} />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
