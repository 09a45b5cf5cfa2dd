package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) admissionCommand() *cobra.Command {
	var limit int
	help := "List the requests that were lately refused or slowed\nWithout a tenant, it lists those of all, and is for operators."
	cmd := a.command("admission [TENANT]", help, cobra.MaximumNArgs(1), func(args []string) error {
		recent, err := a.client.Admission(a.ctx, strings.Join(args, ""), limit)
		if len(recent.Silent) > 0 {
			a.notice("These nodes did not answer, so their decisions are missing: %s.", strings.Join(recent.Silent, ", "))
		}
		return table(a, recent.Decisions, err, "LAST NODE TENANT USER OUTCOME LIMIT COUNT", func(d client.Decision) []string {
			return []string{d.Last.Local().Format(time.DateTime), d.Node, cmp.Or(d.Tenant, "-"), d.User, d.Outcome, d.Limit, strconv.FormatInt(d.Count, 10)}
		})
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "the most `rows` to list, up to 1000")
	return cmd
}
