package sso

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// bearer is a token that has been verified.
type bearer struct {
	Claims
	until time.Time
}

// IsToken reports whether a secret has the form of a provider's token.
func IsToken(secret string) bool {
	return strings.HasPrefix(secret, "ey") && strings.Count(secret, ".") == 2
}

// Bearer verifies an ID token or access token that the provider has issued for Cairn.
func (p *Provider) Bearer(ctx context.Context, raw string) (Claims, error) {
	key := sha256.Sum256([]byte(raw))
	if known, ok := p.bearers.Get(key); ok && p.now().Before(known.until) {
		return known.Claims, nil
	}
	pub, err := p.discover(ctx)
	if err != nil {
		return Claims{}, err
	}
	token, err := pub.verify(ctx, raw)
	if err != nil {
		return Claims{}, err
	}
	if !slices.ContainsFunc(token.Audience, func(aud string) bool { return aud == p.ClientID || slices.Contains(p.Audiences, aud) }) {
		return Claims{}, repo.Errorf(ErrRejected, "The token is for %.80q, and not for Cairn. Ask the provider for one with the audience %q.", token.Audience, p.ClientID)
	}
	var said object
	if token.Claims(&said) != nil || said["events"] != nil { // a notice of a logout is signed in the same way
		return Claims{}, repo.Errorf(ErrRejected, "The token is neither an ID token nor an access token.")
	}
	if binding, _ := said["cnf"].(object); len(binding) > 0 {
		return Claims{}, repo.Errorf(ErrRejected, "The token is bound to a key, which Cairn cannot check. Ask the provider for a bearer token.")
	}
	c, err := p.claims(token, said)
	if err == nil {
		p.bearers.Add(key, bearer{c, slices.MinFunc([]time.Time{token.Expiry, p.now().Add(time.Minute)}, time.Time.Compare)})
	}
	return c, err
}
