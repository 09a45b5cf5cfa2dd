// Package sso asks an OpenID Connect provider who someone is. It knows no
// users and stores nothing, so any node can finish what another began.
package sso

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/cairnrepo/cairn/repo"
)

// The ways in which a sign-on fails.
var (
	ErrAway     = errors.New("the provider does not answer")
	ErrRejected = errors.New("the provider's word is not accepted")
	ErrDenied   = errors.New("the provider refused")
	ErrExpired  = errors.New("the sign-on was not begun here, or too long ago")
)

const (
	timeout = 10 * time.Second
	// What the provider has published is read again after this long, so that a key which it withdraws stops working.
	rediscoverAfter = 10 * time.Minute
	// Anyone can send a token with an unknown key, so the provider is asked for keys at most this often.
	askEvery = time.Second
)

// Config describes a provider, and Cairn as its client.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// Name is the provider's name on the sign-in page. It defaults to the issuer's host.
	Name   string
	Scopes []string
	// Audiences are accepted in bearer tokens, beside the client's id.
	Audiences   []string
	GroupsClaim string
	// SessionLife is how long a browser stays signed in before it must ask the provider again.
	SessionLife time.Duration
}

// Provider is a node's link to the provider. It makes no request until one is needed.
type Provider struct {
	Config
	secret []byte
	now    func() time.Time
	client *http.Client
	// paced is for the requests that a stranger can cause.
	paced *http.Client

	published   atomic.Pointer[published]
	discovering singleflight.Group
	bearers     *lru.Cache[[sha256.Size]byte, bearer]
}

// published is the provider's endpoints and keys.
type published struct {
	*oidc.Provider
	verifier *oidc.IDTokenVerifier
	read     time.Time
}

// New checks a configuration. The secret, which all nodes share, seals what a browser holds meanwhile.
func New(c Config, secret []byte, now func() time.Time) (*Provider, error) {
	u, err := url.Parse(c.Issuer)
	switch {
	case err != nil || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" || !private(u):
		return nil, fmt.Errorf("the issuer %q must look like https://id.example.com/realms/staff; plain HTTP is only for this machine", c.Issuer)
	case c.ClientID == "":
		return nil, errors.New("an issuer needs a client id")
	case c.SessionLife < time.Second:
		return nil, errors.New("a session must last a second or more")
	}
	c.Name = cmp.Or(c.Name, u.Hostname())
	bearers, _ := lru.New[[sha256.Size]byte, bearer](10_000) // fails only for a size below one
	return &Provider{
		Config: c, secret: secret, now: now, bearers: bearers,
		client: &http.Client{Timeout: timeout, Transport: transport{}},
		paced:  &http.Client{Timeout: timeout, Transport: transport{rate.NewLimiter(rate.Every(askEvery), 4)}},
	}, nil
}

// private reports whether others on the network can neither read nor change what goes to an address.
func private(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || err == nil && ip.IsLoopback())
}

type transport struct{ pace *rate.Limiter }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !private(r.URL) {
		return nil, errors.New("the provider names an address without HTTPS")
	}
	if t.pace != nil {
		if err := t.pace.Wait(r.Context()); err != nil {
			return nil, err
		}
	}
	return http.DefaultTransport.RoundTrip(r)
}

func away(cause error) error {
	return &repo.Error{Kind: ErrAway, Text: "The sign-on provider does not answer as it should. Try again shortly, or tell an operator.", Cause: cause}
}

// discover waits for the provider only the first time. While it is away, the keys that were read last go on working.
func (p *Provider) discover(ctx context.Context) (*published, error) {
	known := p.published.Load()
	if known != nil && time.Since(known.read) < rediscoverAfter {
		return known, nil
	}
	result := p.discovering.DoChan("", func() (any, error) {
		ctx := oidc.ClientContext(context.Background(), p.paced)
		found, err := oidc.NewProvider(ctx, p.Issuer)
		if err != nil {
			return nil, away(err)
		}
		// The audience is checked by the callers, which accept different ones.
		fresh := &published{found, found.VerifierContext(ctx, &oidc.Config{SkipClientIDCheck: true, Now: p.now}), time.Now()}
		p.published.Store(fresh)
		return fresh, nil
	})
	if known != nil {
		return known, nil
	}
	select {
	case r := <-result:
		found, _ := r.Val.(*published)
		return found, r.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Check fails unless the provider answers, and is the issuer that it is said to be.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

// verify checks a token's signature, issuer and times.
func (pub *published) verify(ctx context.Context, raw string) (*oidc.IDToken, error) {
	token, err := pub.verifier.Verify(ctx, raw)
	switch _, expired := errors.AsType[*oidc.TokenExpiredError](err); {
	case expired:
		return nil, repo.Errorf(ErrRejected, "The token has expired. Get a new one from the provider.")
	case err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys"): // the library wraps no error here
		return nil, away(err)
	case err != nil:
		return nil, repo.Errorf(ErrRejected, "The token is not one of the sign-on provider's (%.200s).", err)
	case token.Subject == "":
		return nil, repo.Errorf(ErrRejected, "The token names no subject.")
	}
	return token, nil
}
