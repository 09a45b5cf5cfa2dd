package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/sso"
)

func addSignOnFlags(flags *pflag.FlagSet, c *sso.Config) {
	flags.StringVar(&c.Issuer, "oidc-issuer", "", "the issuer of an OpenID Connect provider that users may sign on with")
	flags.StringVar(&c.ClientID, "oidc-client-id", "", "Cairn's client id at the provider")
	flags.StringVar(&c.ClientSecret, "oidc-client-secret", "", "its secret, if it has one; prefer CAIRN_OIDC_CLIENT_SECRET")
	flags.StringVar(&c.Name, "oidc-name", "", "the provider's name on the sign-in page (default: the issuer's host)")
	flags.StringSliceVar(&c.Scopes, "oidc-scopes", []string{"profile", "email"}, "the scopes to ask for beside openid")
	flags.StringVar(&c.GroupsClaim, "oidc-groups-claim", "groups", "the claim that lists a user's groups; dots lead into objects")
	flags.StringSliceVar(&c.Audiences, "oidc-audience", nil, "audiences that a bearer token may have in place of the client id")
	flags.DurationVar(&c.SessionLife, "oidc-session", 12*time.Hour, "how long a sign-on lasts before the provider is asked again")
}

// trustProvider sets up single sign-on if it is asked for. A provider that is away does not stop the node.
func trustProvider(ctx context.Context, c sso.Config, dir *repo.Directory, accounts *tenant.Accounts, log *slog.Logger) error {
	if c.Issuer == "" && c.ClientID == "" {
		return nil
	}
	if c.SessionLife > tenant.SessionLife {
		return fmt.Errorf("--oidc-session can be at most %v", tenant.SessionLife)
	}
	provider, err := sso.New(c, dir.Secret(), dir.Now)
	if err != nil {
		return fmt.Errorf("the --oidc flags: %w", err)
	}
	accounts.Trust(provider)
	go func() {
		if err := provider.Check(ctx); err != nil && ctx.Err() == nil {
			log.Warn("the sign-on provider does not answer as it should", "issuer", c.Issuer, "error", repo.Explain(err).Cause)
		}
	}()
	return nil
}
