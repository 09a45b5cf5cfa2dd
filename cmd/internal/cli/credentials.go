package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/cairnrepo/cairn/web/client"
)

// A login is what is kept for one address.
type login struct {
	User  string `json:"user"`
	Token string `json:"token"`
	// TokenID is set if the token was made by the login, and so ends with it.
	TokenID      string `json:"token_id,omitempty"`
	InsecureHTTP bool   `json:"insecure_http,omitempty"`
}

// keyring is the user's file of logins.
type keyring struct {
	file    string
	Current string           `json:"current"`
	Logins  map[string]login `json:"logins"`
}

func openKeyring() (*keyring, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	k := &keyring{file: filepath.Join(dir, "cairn", "credentials.json"), Logins: map[string]login{}}
	return k, load(k.file, k)
}

// namedServer is the address that this run was given, if any.
func (a *app) namedServer() string { return cmp.Or(a.server, os.Getenv("CAIRN_SERVER")) }

// address returns the first address that is given, in the spelling under which logins are kept.
func address(candidates ...string) (string, error) {
	given := cmp.Or(candidates...)
	if given == "" {
		return "", signedOut("You are not signed in. Run: cairn login ADDRESS")
	}
	clean, err := client.CleanAddress(given)
	if err != nil {
		return "", usage("That is no address: %v.", err)
	}
	return clean, nil
}

func (a *app) dial(server string, l login) (*client.Client, error) {
	c, err := client.New(server, client.Options{Token: l.Token, InsecureHTTP: l.InsecureHTTP || a.insecureHTTP})
	if errors.Is(err, client.ErrInsecure) {
		return nil, usage("%v. Use https, or allow it with --insecure-http.", err)
	}
	return c, err
}

func givenToken() string { return strings.TrimSpace(os.Getenv("CAIRN_TOKEN")) }

// connect makes the client. A stored token goes only to the address that it was
// stored for, and CAIRN_TOKEN only to one that is named along with it.
func (a *app) connect() error {
	k, token := &keyring{}, givenToken()
	if token != "" && a.namedServer() == "" {
		return usage("CAIRN_TOKEN is set, and its server is not. Set CAIRN_SERVER or give --server.")
	}
	var err error
	if token == "" {
		if k, err = openKeyring(); err != nil {
			return err
		}
	}
	server, err := address(a.namedServer(), k.Current)
	if err != nil {
		return err
	}
	l := k.Logins[server]
	if l.Token = cmp.Or(token, l.Token); l.Token == "" {
		return signedOut("You are not signed in there. Run: cairn login %s", server)
	}
	a.client, err = a.dial(server, l)
	return err
}
