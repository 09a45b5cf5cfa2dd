package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/web/client"
)

// detailFlags adds the flags of an account, and returns a function that gives those that were passed.
func detailFlags(flags *pflag.FlagSet) func() client.Details {
	fullName := flags.String("full-name", "", "the `name` on the user's commits")
	email := flags.String("email", "", "the `address` on the user's commits")
	operator := flags.Bool("operator", false, "make them an operator; --operator=false undoes it")
	disabled := flags.Bool("disabled", false, "stop their sessions and tokens; --disabled=false undoes it")
	return func() client.Details {
		return client.Details{
			FullName: passed(flags, "full-name", fullName), Email: passed(flags, "email", email),
			Operator: passed(flags, "operator", operator), Disabled: passed(flags, "disabled", disabled),
		}
	}
}

func passed[T any](flags *pflag.FlagSet, name string, value *T) *T {
	if flags.Changed(name) {
		return value
	}
	return nil
}

func (a *app) usersCommand() *cobra.Command {
	var newDetails, changedDetails func() client.Details
	add := a.command("add NAME", "Create a user, and print the link that sets their password", cobra.ExactArgs(1), func(args []string) error {
		user, err := a.client.CreateUser(a.ctx, args[0], "", newDetails())
		return a.answer(user, err, "Created %s. They set their password at %s", user.Name, user.Link)
	})
	set := a.command("set NAME", "Change an account", cobra.ExactArgs(1), func(args []string) error {
		if changedDetails() == (client.Details{}) {
			return usage("Say what to change: --full-name, --email, --operator or --disabled.")
		}
		user, err := a.client.UpdateUser(a.ctx, args[0], changedDetails())
		return a.answer(user, err, "Changed %s.", user.Name)
	})
	newDetails, changedDetails = detailFlags(add.Flags()), detailFlags(set.Flags())
	return a.family("users", "Manage users", add, set, a.linkCommand(), a.unlinkCommand(),
		a.command("ls", "List the users", cobra.NoArgs, func([]string) error {
			users, err := a.client.Users(a.ctx)
			return table(a, users, err, "NAME AUTHOR EMAIL OPERATOR DISABLED", func(u client.User) []string {
				return []string{u.Name, u.FullName, u.Email, yesNo(u.Operator), yesNo(u.Disabled)}
			})
		}),
		a.command("invite NAME", "Print a new link that sets a user's password", cobra.ExactArgs(1), func(args []string) error {
			link, err := a.client.Invite(a.ctx, args[0])
			return a.answer(map[string]string{"link": link}, err, "%s", link)
		}),
		a.command("password [NAME]", "Set your password, or another user's", cobra.MaximumNArgs(1), a.setPassword))
}

func (a *app) setPassword(args []string) error {
	me, err := a.client.Me(a.ctx)
	if err != nil {
		return err
	}
	name, current := append(args, me.Name)[0], ""
	if name == me.Name && me.HasPassword {
		if current, err = a.ask("Current password", true); err != nil {
			return err
		}
	}
	password, err := a.askNewPassword()
	if err != nil {
		return err
	}
	return a.done(a.client.SetPassword(a.ctx, name, current, password), "Set the password of %s.", name)
}

func (a *app) membersCommand() *cobra.Command {
	return a.family("members", "Manage a tenant's members",
		a.command("ls TENANT", "List the members", cobra.ExactArgs(1), func(args []string) error {
			members, err := a.client.Members(a.ctx, args[0])
			return table(a, members, err, "NAME ROLE", func(m client.Member) []string { return []string{m.Name, m.Role} })
		}),
		a.command("set TENANT USER viewer|editor|admin", "Give a user a role", cobra.ExactArgs(3), func(args []string) error {
			member, err := a.client.SetMember(a.ctx, args[0], args[1], args[2])
			return a.answer(member, err, "%s is now %s in %s.", member.Name, member.Role, args[0])
		}),
		a.command("rm TENANT USER", "Take a user out of a tenant, its groups and its repositories", cobra.ExactArgs(2), func(args []string) error {
			return a.done(a.client.RemoveMember(a.ctx, args[0], args[1]), "%s is no member of %s any more.", args[1], args[0])
		}))
}
