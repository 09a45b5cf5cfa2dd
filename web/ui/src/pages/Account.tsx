import { Tokens } from '../access/Tokens';
import { changePassword, updateUser, type User } from '../api/accounts';
import { NewPasswordField, ProfileFields } from '../components/fields';
import { Field, Form } from '../components/Form';
import { Page, Section } from '../components/Section';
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
