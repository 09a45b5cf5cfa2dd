package cli

import (
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) locking(cmd *cobra.Command, o *client.LockOptions, forceHelp string) *cobra.Command {
	cmd.Flags().StringVar(&o.Hold, "hold", "", "an `id` that keeps this lock apart from your others on the path")
	cmd.Flags().BoolVarP(&o.Force, "force", "f", false, forceHelp+" (for the tenant's admins)")
	return a.withRef(cmd, "the `branch`, or * for all")
}

func (a *app) lockCommand() *cobra.Command {
	var o client.LockOptions
	cmd := a.command("lock TENANT/REPO/PATH", "Keep others from changing a file or folder, or renew your lock", cobra.ExactArgs(1), a.onPlace(func(p place) error {
		l, err := p.Lock(a.ctx, p.path, o)
		l.Repo = p.Repo.String()
		return a.answer(l, err, "Locked %s until %s.", p, when(l.Expires))
	}))
	cmd.Flags().DurationVar(&o.TTL, "ttl", 0, "how long it lasts, such as 30m or 8h (default: seven days)")
	cmd.Flags().StringVarP(&o.Comment, "comment", "m", "", "tell others why")
	return a.locking(cmd, &o, "take it from whoever holds it")
}

func (a *app) unlockCommand() *cobra.Command {
	var o client.LockOptions
	return a.locking(a.command("unlock TENANT/REPO/PATH", "Release a lock", cobra.ExactArgs(1), a.onPlace(func(p place) error {
		before, err := p.Locks(a.ctx, p.path)
		if err == nil {
			err = p.Unlock(a.ctx, p.path, o)
		}
		if err != nil || a.json {
			return a.done(err, "")
		}
		left, err := p.Locks(a.ctx, p.path)
		if err != nil || len(left) < len(before) {
			a.line("Released.")
		} else {
			a.line("There was no lock to release.")
		}
		for _, l := range left {
			a.line("%s/%s is still locked by %s, on the branch %s.", p.Repo, l.Path, l.Owner, l.Ref)
		}
		return nil
	})), &o, "end everyone's locks on the path")
}

func (a *app) locksCommand() *cobra.Command {
	show := func(locks []client.Lock, err error) error {
		return table(a, locks, err, "PATH BRANCH OWNER DOOR EXPIRES COMMENT", func(l client.Lock) []string {
			return []string{l.Repo + "/" + l.Path, l.Ref, l.Owner, l.Door, when(l.Expires), l.Comment}
		})
	}
	cmd := a.command("locks [TENANT/REPO[/PATH]]", "List the locks of a place, or of all that you may read", cobra.MaximumNArgs(1), func(args []string) error {
		if len(args) == 0 && a.ref != "" {
			return usage("--ref needs a repository.")
		} else if len(args) == 0 {
			return show(a.client.Locks(a.ctx))
		}
		return a.onPlace(func(p place) error {
			locks, err := p.Locks(a.ctx, p.path)
			for i := range locks {
				locks[i].Repo = p.Repo.String()
			}
			return show(locks, err)
		})(args)
	})
	cmd.Flags().StringVar(&a.ref, "ref", "", "only those that hold on this `branch` (default: all)")
	return cmd
}
