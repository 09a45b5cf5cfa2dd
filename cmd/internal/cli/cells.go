package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) cellsCommand() *cobra.Command {
	cmd := a.command("cells", "List all cells, with their versions, tenants and health", cobra.NoArgs, func([]string) error {
		all, err := a.client.Cells(a.ctx)
		return table(a, all.Cells, err, "CELL NODES VERSION TENANTS STATE", func(c client.Cell) []string {
			var versions []string
			for _, n := range c.Nodes {
				versions = append(versions, n.Version)
			}
			slices.Sort(versions)
			return []string{c.Name, strconv.Itoa(len(c.Nodes)), strings.Join(slices.Compact(versions), ", "), strconv.Itoa(c.Tenants), cellState(c, all)}
		})
	})
	cmd.AddCommand(
		a.command("tenants CELL", "List a cell's tenants", cobra.ExactArgs(1), func(args []string) error {
			tenants, err := a.client.CellTenants(a.ctx, args[0])
			return table(a, tenants, err, "TENANT STATE", func(t client.Tenant) []string { return []string{t.Name, t.State} })
		}),
		a.command("forget CELL", "Take a cell that is gone out of the directory", cobra.ExactArgs(1), func(args []string) error {
			forgotten, err := a.client.ForgetCell(a.ctx, args[0])
			if err == nil && !forgotten {
				err = fmt.Errorf("no other cell has the name or id %q", args[0])
			}
			return a.answer(map[string]bool{"forgotten": true}, err, "The cell is forgotten.")
		}),
	)
	return cmd
}

func cellState(c client.Cell, all client.Cells) string {
	state := "up"
	if c.Unknown {
		state = "unknown: this node has no NATS"
	} else if !c.Up {
		state = "down"
	}
	if c.Ignored {
		return state + ", ignored: another cluster has the name of " + c.ID
	}
	for _, conflict := range all.Conflicts {
		if slices.Contains(conflict.Cells, c.Name) {
			state += ", shares the name " + conflict.Tenant
		}
	}
	return state
}
