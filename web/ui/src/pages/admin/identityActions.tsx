import type { User } from '../../api/accounts';
import { linkIdentity, unlinkIdentity } from '../../api/signOn';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';

export function askIdentity({ name, identity }: User, done: () => void): void {
  ask({
    title: `Who signs on as ${name}?`,
    submit: 'Save',
    body: (
      <Field
        label="Subject at the provider"
        name="subject"
        defaultValue={identity?.subject}
        autofocus
        hint={`The claim “sub”, or empty for nobody. That person gets all of ${name}’s access, and any other user loses the subject.`}
      />
    ),
    async action({ text }) {
      const subject = text('subject').trim();
      await (subject ? linkIdentity(name, subject) : unlinkIdentity(name));
      done();
    },
  });
}
