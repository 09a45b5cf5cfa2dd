package cli

import "github.com/spf13/cobra"

func (a *app) linkCommand() *cobra.Command {
	return a.command("link NAME SUBJECT", "Make a subject of the sign-on provider sign on as this user", cobra.ExactArgs(2), func(args []string) error {
		user, err := a.client.LinkIdentity(a.ctx, args[0], args[1])
		return a.answer(user, err, "%s now signs on as %s.", args[1], user.Name)
	})
}

func (a *app) unlinkCommand() *cobra.Command {
	return a.command("unlink NAME", "Take a user's identity at the provider away", cobra.ExactArgs(1), func(args []string) error {
		return a.done(a.client.UnlinkIdentity(a.ctx, args[0]), "Nobody signs on as %s.", args[0])
	})
}
