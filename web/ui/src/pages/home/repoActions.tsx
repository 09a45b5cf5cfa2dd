import { createRepo, deleteRepo, renameRepo, type RepoName } from '../../api/repos';
import { ask } from '../../components/Dialog';
import { NameField } from '../../components/fields';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';

export function askNewRepo(tenant: string): void {
  ask({
    title: `New repository in ${tenant}`,
    submit: 'Create repository',
    body: (
      <>
        <NameField label="Repository name" />
        <label class="check">
          <input type="checkbox" name="sample" /> Fill it with the sample project
        </label>
      </>
    ),
    async action({ text }) {
      const root = { tenant, repo: text('name'), path: '' };
      await createRepo(root, text('sample') !== '');
      navigate(links.place(root));
    },
  });
}

export function askRenameRepo(name: RepoName, done: () => void): void {
  ask({
    title: `Rename ${name.repo}`,
    submit: 'Rename',
    body: (
      <>
        <NameField label="New name" initial={name.repo} />
        <p>Links and git remotes that have the old name will stop working.</p>
      </>
    ),
    action: ({ text }) => renameRepo(name, text('name')).then(done),
  });
}

export function askDeleteRepo(name: RepoName, done: () => void): void {
  ask({
    title: `Delete ${name.repo}?`,
    submit: 'Delete',
    danger: true,
    body: <p>The repository goes to the trash of {name.tenant}, where an admin can restore it.</p>,
    action: () => deleteRepo(name).then(done),
  });
}
