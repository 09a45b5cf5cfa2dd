import { useCallback } from 'preact/hooks';
import { ApiError } from '../../api/error';
import { listTrash, purgeRepo, restoreRepo, type TrashedRepo } from '../../api/tenants';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

function askRestore(tenant: string, { id, name }: TrashedRepo): void {
  ask({
    title: `Restore ${name}`,
    submit: 'Restore',
    body: (
      <Field
        label="Repository name"
        name="name"
        defaultValue={name}
        required
        hint="Change it if the name has been taken since."
      />
    ),
    async action({ text }) {
      await restoreRepo(tenant, id, text('name') === name ? undefined : text('name'));
      navigate(links.place({ tenant, repo: text('name'), path: '' }));
    },
  });
}

function askPurge(tenant: string, { id, name }: TrashedRepo, done: () => void): void {
  ask({
    title: `Erase ${name} for good?`,
    submit: 'Erase',
    danger: true,
    body: (
      <>
        <p>Its files and all their history are erased. Only a backup can bring them back.</p>
        <Field label="Type its name to confirm" name="name" required />
      </>
    ),
    async action({ text }) {
      if (text('name') !== name) throw new ApiError(400, { detail: `That is not its name. Type ${name}.` });
      await purgeRepo(tenant, id);
      done();
    },
  });
}

export function Trash({ tenant }: { tenant: string }) {
  const trash = useLoad(useCallback(() => listTrash(tenant), [tenant]));
  useRefresh(trash.reload);
  return (
    <Section title="Trash">
      <Loaded from={trash}>
        {(repos) =>
          repos.length > 0 ? (
            <ul class="box">
              {repos.map((repo) => (
                <Row
                  key={repo.id}
                  icon="repo"
                  title={repo.name}
                  detail={
                    <>
                      Deleted by {repo.deleted_by} <Time value={repo.deleted} />
                    </>
                  }
                >
                  <button onClick={() => askRestore(tenant, repo)}>Restore</button>
                  <button onClick={() => askPurge(tenant, repo, trash.reload)}>Erase for good</button>
                </Row>
              ))}
            </ul>
          ) : (
            <p class="muted">The trash is empty. Deleted repositories come here, and can be restored.</p>
          )
        }
      </Loaded>
    </Section>
  );
}
