import { ApiError } from '../../api/error';
import { deleteTenant, eraseTenant, restoreTenant, setPolicy } from '../../api/policy';
import { createTenant } from '../../api/tenants';
import { ask } from '../../components/Dialog';
import { NameField } from '../../components/fields';
import { Field } from '../../components/Form';

export function askNewTenant(done: (name: string) => void): void {
  ask({
    title: 'New tenant',
    submit: 'Create tenant',
    body: (
      <>
        <p>A tenant is a team’s own space, with its own members and repositories.</p>
        <NameField label="Tenant name" />
      </>
    ),
    action: ({ text }) => createTenant(text('name')).then(() => done(text('name'))),
  });
}

export function askSuspend(name: string, done: () => void): void {
  ask({
    title: `Suspend ${name}?`,
    submit: 'Suspend',
    danger: true,
    body: <p>Nobody can read or change its repositories, and its webhooks pause. All its data is kept.</p>,
    action: () => setPolicy(name, { state: 'suspended' }).then(done),
  });
}

export function askResume(name: string, done: () => void): void {
  ask({
    title: `Resume ${name}?`,
    submit: 'Resume',
    body: <p>Its members can work again, and its webhooks catch up.</p>,
    action: () => setPolicy(name, { state: 'active' }).then(done),
  });
}

export function askRestore(name: string, done: () => void): void {
  ask({
    title: `Restore ${name}?`,
    submit: 'Restore',
    body: <p>It comes back as it was, with its repositories, members and policy.</p>,
    action: () => restoreTenant(name).then(done),
  });
}

function askByName(name: string, submit: string, warning: string, action: () => Promise<void>): void {
  ask({
    title: `${submit} ${name}?`,
    submit,
    danger: true,
    body: (
      <>
        <p>{warning}</p>
        <Field label="Type its name to confirm" name="name" required />
      </>
    ),
    async action({ text }) {
      if (text('name') !== name) throw new ApiError(400, { detail: `That is not its name. Type ${name}.` });
      await action();
    },
  });
}

export function askDelete(name: string, done: () => void): void {
  const warning = 'Its members lose it at once. You can restore it for a while; then all its data is erased.';
  askByName(name, 'Delete', warning, () => deleteTenant(name).then(done));
}

export function askErase(name: string, done: () => void): void {
  const warning = 'Its repositories, history, members and events go now. Only a backup can bring them back.';
  askByName(name, 'Erase', warning, () => eraseTenant(name).then(done));
}
