package cli

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

// parseExpiry takes a number of days, a duration, a date or a time. A date stands for its start here.
func parseExpiry(text string, now time.Time) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && days > 0 && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, int(days)), nil
	}
	if life, err := time.ParseDuration(text); err == nil && life > 0 {
		return now.Add(life), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil && !moment.IsZero() {
			return moment, nil
		}
	}
	return time.Time{}, usage("Write --expires as 90d, 12h, 2031-01-31 or 2031-01-31T12:00:00Z.")
}

func (a *app) tokensCommand() *cobra.Command {
	var user, scope, only, expires string
	forUser := func(use, summary string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
		return a.command(use, summary, args, func(args []string) (err error) {
			if user, err = a.orMe(user); err != nil {
				return err
			}
			return run(args)
		})
	}
	var add *cobra.Command
	add = forUser("add PURPOSE", "Make a token and print it, this once", cobra.ExactArgs(1), func(args []string) (err error) {
		terms := client.TokenTerms{Scope: scope}
		terms.Tenant, terms.Repo, _ = strings.Cut(strings.TrimSuffix(only, "/"), "/")
		// An unset variable in a script must not widen a token.
		if flags := add.Flags(); flags.Changed("only") && terms.Tenant == "" || flags.Changed("scope") && scope == "" {
			return usage("--only and --scope cannot be empty. Leave them out for a token without that limit.")
		} else if flags.Changed("expires") {
			if terms.Expires, err = parseExpiry(expires, time.Now()); err != nil {
				return err
			}
		}
		token, err := a.client.CreateToken(a.ctx, user, args[0], terms)
		return a.answer(token, err, "%s", token.Secret)
	})
	add.Flags().StringVar(&scope, "scope", "", "the most that it may do: read, write, admin or all (default: all, or admin with --only)")
	add.Flags().StringVar(&only, "only", "", "the only `TENANT[/REPO]` that it reaches")
	add.Flags().StringVar(&expires, "expires", "", "`when` it ends, such as 90d, 12h or 2031-01-31 (default: never)")
	cmd := a.family("tokens", "Manage tokens", add,
		forUser("ls", "List the tokens", cobra.NoArgs, func([]string) error {
			tokens, err := a.client.Tokens(a.ctx, user)
			return table(a, tokens, err, "ID CREATED SCOPE ONLY EXPIRES NAME", func(t client.Token) []string {
				end := "never"
				if !t.Expires.IsZero() {
					end = when(t.Expires)
				}
				return []string{t.ID, when(t.Created), t.Scope, cmp.Or(path.Join(t.Tenant, t.Repo), "-"), end, t.Name}
			})
		}),
		forUser("rm ID", "Revoke a token", cobra.ExactArgs(1), func(args []string) error {
			return a.done(a.client.DeleteToken(a.ctx, user, args[0]), "Revoked %s.", args[0])
		}))
	cmd.PersistentFlags().StringVarP(&user, "user", "u", "", "the `name` of their owner (default: you)")
	return cmd
}
