package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) auditCommand() *cobra.Command {
	var f client.AuditFilter
	var limit int
	var export string
	help := "List or export a tenant's audit trail or, for operators, the whole cluster's"
	cmd := a.command("audit [TENANT]", help, cobra.MaximumNArgs(1), func(args []string) error {
		if f.Tenant = strings.Join(args, ""); export != "" {
			return a.client.ExportAudit(a.ctx, f, export, a.out)
		}
		var entries []client.AuditEntry
		for e, err := range a.client.Audit(a.ctx, f) {
			if err != nil {
				return err
			}
			if entries = append(entries, e); len(entries) == limit {
				break
			}
		}
		return table(a, entries, nil, "TIME ACTION COUNT ACTOR TENANT ADDRESS TARGET DETAIL", func(e client.AuditEntry) []string {
			return []string{when(e.Time), e.Action, strconv.Itoa(e.Count), e.Actor, e.Tenant, e.Address, e.Target, e.Detail}
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&f.Kind, "kind", "", "only this `kind`: sign-in, refusal, access, policy or unlock")
	flags.StringVar(&f.Action, "action", "", "only this `action`, such as member.add")
	flags.StringVar(&f.Actor, "actor", "", "only what this `user` did")
	flags.StringVar(&f.Text, "find", "", "only entries with this `text`")
	flags.StringVar(&f.Since, "since", "", "the first `day` in UTC, or a time as in RFC 3339")
	flags.StringVar(&f.Until, "until", "", "the last `day` in UTC, or a time that is left out")
	flags.IntVarP(&limit, "limit", "n", 50, "how many of the newest to list; 0 for all")
	flags.StringVar(&export, "export", "", "print all that match as a file in this `format`: csv or json")
	return cmd
}
