import { useCallback } from 'preact/hooks';
import {
  changePassword,
  createToken,
  deleteToken,
  listTokens,
  type Token,
  updateUser,
  type User,
} from '../api/accounts';
import { ask, tell } from '../components/Dialog';
import { NewPasswordField, ProfileFields } from '../components/fields';
import { Field, Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Row } from '../components/Row';
import { Secret } from '../components/Secret';
import { Page, Section } from '../components/Section';
import { Time } from '../components/Time';
import { useLoad } from '../state/useLoad';
import { signedInAs } from '../state/user';

export function Account({ user }: { user: User }) {
  return (
    <Page title="Your account">
      <Section title="Profile">
        <Form
          submit="Save profile"
          success="Your profile is saved."
          action={({ text }) =>
            updateUser(user.name, { full_name: text('full_name'), email: text('email') }).then(signedInAs)
          }
        >
          <p class="muted">
            You sign in as <strong>{user.name}</strong>. Your saves carry this name and address in the
            history.
          </p>
          <ProfileFields user={user} />
        </Form>
      </Section>
      {(user.has_password || !user.identity) && (
        <Section title="Password">
          <Form
            submit="Change password"
            success="Your password is changed."
            clear
            action={({ text }) => changePassword(user.name, text('current'), text('password'))}
          >
            <div class="pair">
              <Field
                label="Current password"
                name="current"
                type="password"
                autocomplete="current-password"
                required
              />
              <NewPasswordField />
            </div>
          </Form>
        </Section>
      )}
      <Tokens user={user.name} />
    </Page>
  );
}

function Tokens({ user }: { user: string }) {
  const tokens = useLoad(useCallback(() => listTokens(user), [user]));

  const create = () =>
    ask({
      title: 'New token',
      submit: 'Create token',
      body: (
        <Field label="Token name" name="name" required hint="Say what will use it, such as “build server”." />
      ),
      async action({ text }) {
        const { token } = await createToken(user, text('name'));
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
              <Row
                key={token.id}
                icon="lock"
                title={token.name}
                detail={
                  <>
                    Created <Time value={token.created} />
                  </>
                }
              >
                <button onClick={() => revoke(token)}>Revoke</button>
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
