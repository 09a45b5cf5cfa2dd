package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

// A ceiling is one of a policy's numbers. Its flag is its name in the API, with hyphens.
type ceiling struct {
	flag, help string
	bytes      bool
	of         func(client.TenantPolicy) int64
}

var ceilings = []ceiling{
	{"max-retained-bytes", "the quota, a `size` such as 20GiB", true, func(p client.TenantPolicy) int64 { return p.MaxRetainedBytes }},
	{"max-file-bytes", "the `size` of one file", true, func(p client.TenantPolicy) int64 { return p.MaxFileBytes }},
	{"max-concurrent", "the `number` of operations at once", false, func(p client.TenantPolicy) int64 { return p.MaxConcurrent }},
	{"max-requests", "the `number` of requests a second", false, func(p client.TenantPolicy) int64 { return p.MaxRequests }},
	{"max-egress-bytes", "the `size` sent in a second", true, func(p client.TenantPolicy) int64 { return p.MaxEgressBytes }},
	{"max-transfers", "the `number` of uploads and downloads at once", false, func(p client.TenantPolicy) int64 { return p.MaxTransfers }},
}

func (c ceiling) parse(text string) (int64, error) {
	if text == "none" {
		return 0, nil
	}
	if !c.bytes {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 {
			return 0, usage("--%s takes a whole number, or none, not %q.", c.flag, text)
		}
		return n, nil
	}
	// The parser would drop the comma of 1,5GB, and round 0.5 down to no ceiling.
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || strings.Contains(text, ",") || n == 0 && strings.ContainsAny(text, "123456789") {
		return 0, usage("--%s takes a size such as 500MB or 1.5GiB, or none, not %q.", c.flag, text)
	}
	return int64(n), nil
}

func (c ceiling) show(p client.TenantPolicy) string {
	switch n := c.of(p); {
	case n == 0:
		return "none"
	case c.bytes:
		if shown, _ := humanize.ParseBytes(size(n)); shown != uint64(n) { // it parses what it has written
			return fmt.Sprintf("%s (%d bytes)", size(n), n)
		}
		return size(n)
	default:
		return strconv.FormatInt(n, 10)
	}
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func (a *app) listTenants(user string) error {
	user, err := a.orMe(user)
	if err != nil {
		return err
	}
	tenants, err := a.client.Tenants(a.ctx, user)
	return table(a, tenants, err, "TENANT ROLE STATE", func(t client.Tenant) []string { return []string{t.Name, t.Role, t.State} })
}

func (a *app) tenantsCommand() *cobra.Command {
	one := cobra.ExactArgs(1)
	setState := func(verb, summary, state string) *cobra.Command {
		return a.command(verb+" NAME", summary, one, func(args []string) error {
			p, err := a.client.SetPolicy(a.ctx, args[0], map[string]any{"state": state})
			return a.answer(p, err, "%s is %s.", p.Name, p.State)
		})
	}
	cmd := a.family("tenants", "Manage tenants",
		a.command("ls [USER]", "List the tenants that you or a user can enter", cobra.MaximumNArgs(1), func(args []string) error {
			return a.listTenants(optional(args, 0))
		}),
		a.findTenantsCommand(),
		a.command("add NAME", "Create a tenant", one, func(args []string) error {
			tenant, err := a.client.CreateTenant(a.ctx, args[0])
			return a.answer(tenant, err, "Created %s.", tenant.Name)
		}),
		a.command("show NAME", "Show a tenant's policy, and the bytes that it retains", one, func(args []string) error {
			return a.showPolicy(a.client.Policy(a.ctx, args[0]))
		}),
		a.setPolicyCommand(),
		setState("suspend", "Refuse all of a tenant's requests, and keep its data", "suspended"),
		setState("resume", "Serve a suspended tenant again", "active"),
		a.usageCommand(),
		a.command("rm NAME", "Delete a tenant; it can be restored for a while", one, func(args []string) error {
			p, err := a.client.DeleteTenant(a.ctx, args[0])
			return a.answer(p, err, "Deleted %s. It can be restored until %s, and is then erased.", p.Name, when(p.EraseAfter))
		}),
		a.command("restore NAME", "Bring a deleted tenant back", one, func(args []string) error {
			p, err := a.client.RestoreTenant(a.ctx, args[0])
			return a.answer(p, err, "Restored %s. It is %s.", p.Name, p.State)
		}),
		a.command("erase NAME", "Remove a deleted tenant's data now, for good", one, func(args []string) error {
			p, err := a.client.EraseTenant(a.ctx, args[0])
			return a.answer(p, err, "Erasing %s.", p.Name)
		}))
	cmd.Aliases = []string{"tenant"}
	return cmd
}

func (a *app) findTenantsCommand() *cobra.Command {
	var state string
	cmd := a.command("find [TEXT]", "List all tenants, or those with a text in their name or domain", cobra.MaximumNArgs(1), func(args []string) error {
		found, err := a.client.FindTenants(a.ctx, optional(args, 0), state)
		return table(a, found, err, "TENANT STATE CELL DOMAIN QUOTA", func(p client.TenantPolicy) []string {
			return []string{p.Name, p.State, p.Cell, cmp.Or(p.Domain, "-"), ceilings[0].show(p)}
		})
	})
	cmd.Flags().StringVar(&state, "state", "", "only those in this `state`: active, suspended, deleted or erasing")
	return cmd
}

func (a *app) showPolicy(p client.TenantPolicy, err error) error {
	if err != nil || a.json {
		return a.answer(p, err, "")
	}
	field := func(name string, value any) { a.line("%-19s %v", name, value) }
	field("name", p.Name)
	field("state", p.State)
	if !p.EraseAfter.IsZero() {
		field("erase-after", when(p.EraseAfter))
	}
	field("cell", p.Cell)
	if p.MovingTo != "" {
		field("moving-to", p.MovingTo)
	}
	field("domain", cmp.Or(p.Domain, "none"))
	if p.RetainedBytes != nil {
		field("retained-bytes", size(*p.RetainedBytes))
	}
	for _, c := range ceilings {
		field(c.flag, c.show(p))
	}
	field("style", stylesOf(p))
	field("revision", p.Revision)
	return nil
}

func (a *app) setPolicyCommand() *cobra.Command {
	var cmd *cobra.Command
	cmd = a.command("set NAME", "Change a tenant's policy\nGive a ceiling as none to lift it.", cobra.ExactArgs(1), func(args []string) (err error) {
		fields := map[string]any{}
		for _, name := range []string{"cell", "domain"} {
			if flag := cmd.Flag(name); flag.Changed {
				fields[name] = flag.Value.String()
			}
		}
		for _, c := range ceilings {
			if flag := cmd.Flag(c.flag); flag.Changed {
				if fields[strings.ReplaceAll(c.flag, "-", "_")], err = c.parse(flag.Value.String()); err != nil {
					return err
				}
			}
		}
		if len(fields) == 0 {
			return usage("Say what to change, such as --max-retained-bytes 20GiB. See: cairn tenants set --help")
		}
		return a.showPolicy(a.client.SetPolicy(a.ctx, args[0], fields))
	})
	cmd.Flags().String("cell", "", "the `name` of the cell that serves it; this moves no data")
	cmd.Flags().String("domain", "", "the `name` of the domain that shares its large-file blocks; empty for none")
	for _, c := range ceilings {
		cmd.Flags().String(c.flag, "", c.help)
	}
	return cmd
}

func (a *app) usageCommand() *cobra.Command {
	var days int
	cmd := a.command("usage NAME", "Show what a tenant has used", cobra.ExactArgs(1), func(args []string) error {
		points, err := a.client.Usage(a.ctx, args[0], days)
		return table(a, points, err, "FROM REQUESTS REFUSED RECEIVED SENT RETAINED", func(u client.Usage) []string {
			return []string{when(u.Time), humanize.Comma(u.Requests), humanize.Comma(u.Refusals), size(u.BytesIn), size(u.BytesOut), size(u.RetainedBytes)}
		})
	})
	cmd.Flags().IntVar(&days, "days", 1, "the `number` of days; up to 7 come by the hour, and up to 400 by the day")
	return cmd
}
