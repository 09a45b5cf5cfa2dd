package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

type identity struct {
	Server string `json:"server"`
	client.User
}

func (a *app) loginCommand() *cobra.Command {
	var user string
	var withToken bool
	cmd := a.offline("login [ADDRESS]", `Sign in to a cluster

It asks for your name and password, and keeps a new token in a file that only you
can read. Off a terminal, it reads the answers from standard input, one a line.`,
		cobra.MaximumNArgs(1), func(args []string) error { return a.login(optional(args, 0), user, withToken) })
	cmd.Flags().StringVarP(&user, "user", "u", "", "your user `name`")
	cmd.Flags().BoolVar(&withToken, "with-token", false, "ask for a token that you have, in place of a name and password")
	return cmd
}

func (a *app) login(given, user string, withToken bool) error {
	k, err := openKeyring()
	if err != nil {
		return err
	}
	server, err := address(given, a.namedServer(), k.Current)
	if err != nil {
		return err
	}
	old := k.Logins[server]
	l := login{InsecureHTTP: a.insecureHTTP || old.InsecureHTTP}
	c, err := a.dial(server, l)
	if err != nil {
		return err
	}
	if withToken {
		l.Token, err = a.ask("Token", true)
		l.Token = strings.TrimSpace(l.Token)
	} else {
		l.Token, l.TokenID, err = a.signIn(c, user)
	}
	if err != nil {
		return err
	}
	if c, err = a.dial(server, l); err != nil {
		return err
	}
	me, err := c.Me(a.ctx)
	if err != nil {
		return err
	}
	if l.User = me.Name; l.Token == old.Token {
		l.TokenID = old.TokenID
	}
	k.Current, k.Logins[server] = server, l
	if err := store(k.file, k); err != nil {
		return err
	}
	if l.Token != old.Token {
		if err := a.revoke(server, old); err != nil {
			a.notice("%v", err)
		}
	}
	return a.answer(identity{server, me}, nil, "Signed in to %s as %s.", server, me.Name)
}

func (a *app) signIn(c *client.Client, user string) (token, id string, err error) {
	if user == "" {
		if user, err = a.ask("Name", false); err != nil {
			return "", "", err
		}
	}
	password, err := a.ask("Password", true)
	if err != nil {
		return "", "", err
	}
	host, _ := os.Hostname() // it only labels the token
	made, err := c.SignIn(a.ctx, strings.TrimSpace(user), password, fmt.Sprintf("command line on %.150s", host))
	return made.Secret, made.ID, err
}

// revoke ends the token of a login, if the login made it.
func (a *app) revoke(server string, l login) error {
	if l.TokenID == "" {
		return nil
	}
	c, err := a.dial(server, l)
	if err == nil {
		err = c.DeleteToken(a.ctx, l.User, l.TokenID)
	}
	if err == nil || client.Code(err) == client.Unauthenticated {
		return nil
	}
	return fmt.Errorf("the token %s is forgotten here, but could not be revoked, so remove it on your account's page: %w", l.TokenID, err)
}

func (a *app) logoutCommand() *cobra.Command {
	return a.offline("logout [ADDRESS]", "Forget a login, and revoke the token that it made", cobra.MaximumNArgs(1), func(args []string) error {
		k, err := openKeyring()
		if err != nil {
			return err
		}
		server, err := address(optional(args, 0), a.namedServer(), k.Current)
		if err != nil {
			return err
		}
		l, ok := k.Logins[server]
		if !ok {
			return signedOut("You are not signed in to %s.", server)
		}
		delete(k.Logins, server)
		if err := store(k.file, k); err != nil {
			return err
		}
		return a.done(a.revoke(server, l), "Signed out of %s.", server)
	})
}

func (a *app) whoamiCommand() *cobra.Command {
	return a.command("whoami", "Show who you are, and on which cluster", cobra.NoArgs, func([]string) error {
		me, err := a.client.Me(a.ctx)
		return a.answer(identity{a.client.Address(), me}, err, "%s at %s", me.Name, a.client.Address())
	})
}

// orMe returns a user's name, or the caller's if none is given.
func (a *app) orMe(name string) (string, error) {
	if name != "" {
		return name, nil
	}
	me, err := a.client.Me(a.ctx)
	return me.Name, err
}
