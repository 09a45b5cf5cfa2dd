package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/subscription"
	"github.com/cairnrepo/cairn/watch/relay"
)

func moveCommand() *cobra.Command {
	var from, to settings
	var m tenant.Move
	var cancel bool
	var handover relay.Handover
	cmd := &cobra.Command{
		Use:   "move-tenant TENANT",
		Short: "Move a tenant to another cell",
		Long: "Move a tenant to another cell while the nodes of both keep running. It is read-only meanwhile.\n" +
			"Run this as the nodes' user, where both git directories are mounted. After a crash, run it again.",
		Example: "  cairn move-tenant acme --cell eu --git-dir /mnt/eu --to-cell us --to-git-dir /mnt/us",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var dirs [2]*repo.Directory
			for i, s := range []*settings{&from, &to} {
				var err error
				if dirs[i], err = repo.Open(s.gitDir, repo.Options{Node: "cairn move-tenant", MustExist: true, ClusterID: s.clusterID}); err != nil {
					return err
				}
				defer dirs[i].Close()
				if cell, err := cluster.CellOf(dirs[i].StatePath(nodesFolder)); err != nil {
					return err
				} else if cell != "" && cell != s.cell {
					return fmt.Errorf("the nodes of %s run as the cell %s, not %s: check the cells' names and directories. Nothing was changed", s.gitDir, cell, s.cell)
				}
			}
			m.Tenant, m.From, m.To = args[0], tenant.Open(dirs[0], from.cell), tenant.Open(dirs[1], to.cell)
			m.Say = func(format string, args ...any) { _, _ = fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...) }
			handover.From, handover.To, m.Leaving = dirs[0], dirs[1], handover.Leave
			handover.Late = sync.OnceFunc(func() { m.Say("The relay to JetStream is behind, so the stream may get the latest events twice.") })
			m.Arrive = func(ctx context.Context, renamed map[string]string) error {
				webhooks, err := subscription.Arrive(ctx, dirs[1], m.Tenant, renamed)
				for _, name := range webhooks {
					m.Say("The webhook %s signs with another secret there. Make it a new one, and give that to its receiver.", name)
				}
				return err
			}
			run, outcome := m.Run, "%s has moved to the cell "+to.cell+"."
			if cancel {
				run, outcome = m.Cancel, "%s stays in the cell "+from.cell+", and takes changes again."
			}
			err := run(cmd.Context())
			if err == nil {
				m.Say(outcome, m.Tenant)
			}
			return err
		},
	}
	flags := cmd.Flags()
	from.addDirectoryFlags(flags)
	flags.StringVar(&from.cell, "cell", tenant.DefaultName, "the cell that has the tenant now")
	flags.StringVar(&to.cell, "to-cell", "", "the cell to move it to")
	flags.StringVar(&to.gitDir, "to-git-dir", "", "that cell's git directory")
	flags.StringToStringVar(&m.Users, "user", nil, "the account that a user gets in the new cell, as `NAME=NEW`")
	flags.DurationVar(&m.Settle, "settle", 3*directory.Round, "how long both cells serve the tenant, so that no read fails")
	flags.DurationVar(&handover.Patience, "relay-wait", time.Minute, "how long the old cell may take to relay the last events to JetStream")
	flags.BoolVar(&cancel, "cancel", false, "give up a move that is not finished")
	_, _ = cmd.MarkFlagRequired("to-cell"), cmd.MarkFlagRequired("to-git-dir") // they have just been added
	return cmd
}
