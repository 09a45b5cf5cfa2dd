package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) nodesCommand() *cobra.Command {
	return a.command("nodes", "List the cluster's nodes", cobra.NoArgs, func([]string) error {
		nodes, err := a.client.Nodes(a.ctx)
		return table(a, nodes, err, "NODE STATE SEEN VERSION ADDRESS", func(n client.Node) []string {
			state := "up"
			switch {
			case !n.Up:
				state = "down"
			case n.Health != nil && !n.Health.Ready:
				state = cmp.Or(n.Health.Problem, "not ready")
			case !n.Linked && !n.Self:
				state = "up, not linked"
			}
			return []string{n.Name, state, when(n.Seen), n.Version, n.URL}
		})
	})
}

func (a *app) maintenanceCommand() *cobra.Command {
	rule := cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs)
	cmd := a.command("maintenance [on|off]", "Make every node read-only or writable, or show which it is", rule, func(args []string) (err error) {
		var mode client.Maintenance
		if len(args) == 0 {
			mode, err = a.client.Maintenance(a.ctx)
		} else {
			mode, err = a.client.SetMaintenance(a.ctx, client.Maintenance{ReadOnly: args[0] == "on"})
		}
		if mode.ReadOnly {
			return a.answer(mode, err, "Maintenance is on: the cluster is read-only.")
		}
		return a.answer(mode, err, "Maintenance is off.")
	})
	cmd.ValidArgs = []string{"on", "off"}
	return cmd
}
