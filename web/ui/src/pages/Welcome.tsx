import { useCallback } from 'preact/hooks';
import { acceptInvitation, checkInvitation } from '../api/accounts';
import { unless } from '../api/error';
import { NewPasswordField } from '../components/fields';
import { Field, Form, type Values } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Notice } from '../components/Notice';
import { navigate } from '../routing/navigation';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { signedInAs } from '../state/user';
import { Gate } from './Gate';

export function Welcome({ token }: { token: string }) {
  const invitation = useLoad(
    useCallback(async () => (token ? await unless(404, checkInvitation(token)) : null) ?? null, [token]),
  );

  const accept = async ({ text }: Values) => {
    signedInAs(await acceptInvitation(token, text('password')));
    navigate(links.home, { replace: true });
  };

  return (
    <Gate title="Welcome to Cairn">
      <Loaded from={invitation}>
        {(invited) =>
          invited ? (
            <Form submit="Set password" action={accept}>
              <p>Choose the password that you will sign in with.</p>
              <Field label="User name" value={invited.name} autocomplete="username" readOnly />
              <NewPasswordField />
            </Form>
          ) : (
            <Notice tone="error">
              This link was already used, has expired or is cut short. <a href={links.home}>Sign in</a> if you
              have a password, or ask an operator for a new link.
            </Notice>
          )
        }
      </Loaded>
    </Gate>
  );
}
