package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) importCommand() *cobra.Command {
	var from client.Source
	var detach bool
	cmd := a.command("import URL TENANT/REPO", `Copy a git repository into a new one, with its history and LFS objects

The cluster does the copying, and goes on if this command is stopped.`, cobra.ExactArgs(2), func(args []string) error {
		r, err := a.repo(args[1])
		if err == nil && from.Username != "" {
			from.Password, err = a.ask("Password or token of "+from.Username, true)
		}
		if err != nil {
			return err
		}
		from.URL, from.Name = args[0], r.Name
		job, err := a.client.BeginImport(a.ctx, r.Tenant, from)
		if err != nil || detach {
			return a.answer(job, err, "Began the import %s. See: cairn imports ls %s", job.ID, r.Tenant)
		}
		ended, err := a.awaitImport(r.Tenant, job.ID)
		if err != nil && !a.json {
			a.notice("The import may go on. To stop it, run: cairn imports cancel %s %s", r.Tenant, job.ID)
		} else if err == nil && ended.State != "done" {
			err = fmt.Errorf("the import failed: %s", ended.Error)
		}
		if err == nil && ended.Absent > 0 && !a.json {
			a.notice("The source lacks %s of old commits, so those versions cannot be read.", count(ended.Absent, "LFS object"))
		}
		return a.answer(ended, err, "Imported %s.", r)
	})
	cmd.Flags().StringVarP(&from.Username, "user", "u", "", "your `name` at the source; the password is asked for")
	cmd.Flags().BoolVar(&detach, "detach", false, "do not wait for it")
	return cmd
}

func (a *app) awaitImport(tenant, id string) (client.Import, error) {
	var shown client.Import
	bar := newMeter("Starting", 0)
	defer func() { bar.close() }()
	return a.client.AwaitImport(a.ctx, tenant, id, func(now client.Import) {
		if now.Phase != shown.Phase || now.Total != shown.Total {
			bar.close()
			bar, shown = newMeter(now.Phase, now.Total), now
		}
		_ = bar.Set64(now.Done)
	})
}

func (a *app) importsCommand() *cobra.Command {
	return a.family("imports", "Follow and stop a tenant's imports",
		a.command("ls TENANT", "List the running and recent imports", cobra.ExactArgs(1), func(args []string) error {
			jobs, err := a.client.Imports(a.ctx, args[0])
			return table(a, jobs, err, "ID NAME STATE DETAIL", func(job client.Import) []string {
				detail := job.Phase
				if job.Total > 0 {
					detail += fmt.Sprintf(" %d%%", 100*job.Done/job.Total)
				}
				return []string{job.ID, job.Name, job.State, cmp.Or(job.Error, detail)}
			})
		}),
		a.command("cancel TENANT ID", "Stop an import", cobra.ExactArgs(2), func(args []string) error {
			return a.done(a.client.CancelImport(a.ctx, args[0], args[1]), "Cancelled %s.", args[1])
		}))
}
