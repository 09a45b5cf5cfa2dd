package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) listRepos(tenant string) error {
	repos, err := a.client.Repos(a.ctx, tenant)
	return table(a, repos, err, "REPOSITORY BRANCH", func(r client.Repository) []string {
		return []string{tenant + "/" + r.Name, cmp.Or(r.Problem, r.DefaultBranch)}
	})
}

func (a *app) reposCommand() *cobra.Command {
	return a.family("repos", "Manage repositories",
		a.command("ls TENANT", "List a tenant's repositories", cobra.ExactArgs(1), func(args []string) error { return a.listRepos(args[0]) }),
		a.command("add TENANT/REPO", "Create an empty repository", cobra.ExactArgs(1), a.onRepo(func(r client.Repo, _ []string) error {
			made, err := r.Create(a.ctx)
			return a.answer(made, err, "Created %s.", r)
		})),
		a.command("rename TENANT/REPO NAME", "Rename a repository within its tenant", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
			renamed, err := r.Rename(a.ctx, args[0])
			return a.answer(renamed, err, "Renamed it to %s/%s.", r.Tenant, renamed.Name)
		})),
		a.command("rm TENANT/REPO", "Move a repository to the trash", cobra.ExactArgs(1), a.onRepo(func(r client.Repo, _ []string) error {
			return a.done(r.Trash(a.ctx), "%s is in the trash. See: cairn trash ls %s", r, r.Tenant)
		})))
}

func (a *app) branchesCommand() *cobra.Command {
	return a.family("branches", "Manage a repository's branches",
		a.command("ls TENANT/REPO", "List the branches", cobra.ExactArgs(1), a.onRepo(func(r client.Repo, _ []string) error {
			branches, err := r.Branches(a.ctx)
			return table(a, branches, err, "COMMIT BRANCH", func(b client.Branch) []string { return []string{b.Commit, b.Name} })
		})),
		a.command("add TENANT/REPO NAME [FROM]", "Start a branch at a branch, tag or commit, or else at the default branch", cobra.RangeArgs(2, 3),
			a.onRepo(func(r client.Repo, args []string) error {
				branch, err := r.At(optional(args, 1)).CreateBranch(a.ctx, args[0])
				return a.answer(branch, err, "Started %s at commit %s.", branch.Name, short(branch.Commit))
			})),
		a.command("rm TENANT/REPO NAME", "Delete a branch", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
			tip, err := r.At(args[0]).Stat(a.ctx, "")
			if err == nil {
				err = r.DeleteBranch(a.ctx, args[0])
			}
			return a.answer(client.Branch{Name: args[0], Commit: tip.Commit}, err, "Deleted %s, which was at commit %s.", args[0], tip.Commit)
		})))
}

func (a *app) trashCommand() *cobra.Command {
	return a.family("trash", "Manage a tenant's deleted repositories",
		a.command("ls TENANT", "List the deleted repositories", cobra.ExactArgs(1), func(args []string) error {
			trashed, err := a.client.Trashed(a.ctx, args[0])
			return table(a, trashed, err, "ID NAME DELETED BY", func(t client.Trashed) []string { return []string{t.ID, t.Name, when(t.Deleted), t.DeletedBy} })
		}),
		a.command("restore TENANT ID [NAME]", "Bring a repository back, under its old name or a new one", cobra.RangeArgs(2, 3), func(args []string) error {
			restored, err := a.client.Restore(a.ctx, args[0], args[1], optional(args, 2))
			return a.answer(restored, err, "Restored %s/%s.", args[0], restored.Name)
		}),
		a.command("purge TENANT ID", "Remove a deleted repository for good", cobra.ExactArgs(2), func(args []string) error {
			return a.done(a.client.Purge(a.ctx, args[0], args[1]), "It is gone for good.")
		}))
}
