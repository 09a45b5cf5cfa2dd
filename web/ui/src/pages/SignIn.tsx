import { signIn, type User } from '../api/accounts';
import { credentialsRefused } from '../api/http';
import { Modal } from '../components/Dialog';
import { Field, Form } from '../components/Form';
import { signedInAs } from '../state/user';
import { Gate } from './Gate';
import { SignOn } from './SignOn';

function SignInForm({ name }: { name?: string }) {
  return (
    <Form
      submit="Sign in"
      action={({ text }) => signIn(text('name').trim(), text('password')).then(signedInAs)}
    >
      <Field
        label="User name"
        name="name"
        autocomplete="username"
        defaultValue={name}
        required
        autofocus={!name}
      />
      <Field
        label="Password"
        name="password"
        type="password"
        autocomplete="current-password"
        required
        autofocus={!!name}
      />
    </Form>
  );
}

export function SignIn() {
  return (
    <Gate title="Sign in to Cairn">
      <SignOn />
      <SignInForm />
      <p class="muted small">
        No password, or forgot it? Ask an operator for a link that sets one. On a new cluster, open the link
        that <code>cairn serve</code> printed.
      </p>
    </Gate>
  );
}

/** Shown over the page rather than in its place, so that unsaved text survives. */
export function SignInAgain({ user }: { user: User }) {
  return (
    <Modal title="You were signed out" onClose={() => credentialsRefused.set(false)}>
      <p>Sign in again to carry on. What you typed is still here.</p>
      {user.identity && <SignOn aside />}
      <SignInForm name={user.name} />
    </Modal>
  );
}
