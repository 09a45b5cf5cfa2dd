package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) groupsCommand() *cobra.Command {
	var role string
	var members, claims []string
	var set *cobra.Command
	set = a.command("set TENANT GROUP", "Make or change a group\nWhat no flag names stays as it is.", cobra.ExactArgs(2), func(args []string) error {
		if role == "none" {
			role = ""
		}
		claims = slices.DeleteFunc(claims, func(claim string) bool { return claim == "" })
		flags := set.Flags()
		group, err := a.client.SetGroup(a.ctx, args[0], args[1], client.GroupDetails{
			Role: passed(flags, "role", &role), Members: passed(flags, "members", &members), Claims: passed(flags, "claim", &claims),
		})
		return a.answer(group, err, "%s lists %s, and its role in all of %s is %s.", group.Name, count(len(group.Members), "user"), args[0], cmp.Or(group.Role, "none"))
	})
	set.Flags().StringVar(&role, "role", "", "its `role` in the whole tenant: viewer, editor, admin or none")
	set.Flags().StringSliceVar(&members, "members", nil, "all its `users`, with commas")
	// A provider's name for a group may have commas.
	set.Flags().StringArrayVar(&claims, "claim", nil, "a `group` at the identity provider whose users belong to it; repeat it for more, or give '' for none")
	return a.family("groups", "Manage a tenant's groups", set,
		a.command("ls TENANT", "List the groups", cobra.ExactArgs(1), func(args []string) error {
			groups, err := a.client.Groups(a.ctx, args[0])
			return table(a, groups, err, "GROUP ROLE MEMBERS CLAIMS", func(g client.Group) []string {
				return []string{g.Name, cmp.Or(g.Role, "none"), strings.Join(g.Members, ","), strings.Join(g.Claims, "; ")}
			})
		}),
		a.command("join TENANT GROUP USER", "Add a user to a group", cobra.ExactArgs(3), func(args []string) error {
			return a.done(a.client.AddToGroup(a.ctx, args[0], args[1], args[2]), "%s is in %s.", args[2], args[1])
		}),
		a.command("leave TENANT GROUP USER", "Take a user out of a group", cobra.ExactArgs(3), func(args []string) error {
			return a.done(a.client.RemoveFromGroup(a.ctx, args[0], args[1], args[2]), "%s no longer lists %s.", args[1], args[2])
		}),
		a.command("rm TENANT GROUP", "Delete a group and the roles that it gave", cobra.ExactArgs(2), func(args []string) error {
			return a.done(a.client.DeleteGroup(a.ctx, args[0], args[1]), "Deleted %s.", args[1])
		}))
}

// groupMark sets a group's name apart from a user's.
const groupMark = "@"

func grantOf(who, role string) client.Grant {
	if group, ok := strings.CutPrefix(who, groupMark); ok && group != "" {
		return client.Grant{Group: group, Role: role}
	}
	return client.Grant{User: who, Role: role}
}

func holderOf(g client.Grant) string { return cmp.Or(g.User, groupMark+g.Group) }

func (a *app) listGrants(args []string) error {
	if tenant := strings.TrimSuffix(args[0], "/"); !strings.Contains(tenant, "/") {
		grants, err := a.client.Grants(a.ctx, tenant)
		return table(a, grants, err, "REPOSITORY WHO ROLE", func(g client.Grant) []string {
			return []string{cmp.Or(g.Repo, "(in the trash)"), holderOf(g), g.Role}
		})
	}
	r, err := a.repo(args[0])
	if err != nil {
		return err
	}
	grants, err := r.Grants(a.ctx)
	return table(a, grants, err, "WHO ROLE", func(g client.Grant) []string { return []string{holderOf(g), g.Role} })
}

func (a *app) rolesCommand() *cobra.Command {
	return a.family("roles", "Manage the roles in single repositories",
		a.command("ls TENANT[/REPO]", "List the roles in one repository, or in all", cobra.ExactArgs(1), a.listGrants),
		a.command("set TENANT/REPO USER|@GROUP viewer|editor|admin", "Give a role in a repository", cobra.ExactArgs(3), a.onRepo(func(r client.Repo, args []string) error {
			given, err := r.Grant(a.ctx, grantOf(args[0], args[1]))
			return a.answer(given, err, "%s is now at least %s in %s.", args[0], given.Role, r)
		})),
		a.command("rm TENANT/REPO USER|@GROUP", "Take a role in a repository away", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
			return a.done(r.Revoke(a.ctx, grantOf(args[0], "")), "%s has no role of their own in %s any more.", args[0], r)
		})))
}
