package sso

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/cairnrepo/cairn/repo"
)

// FlowLife is how long someone has to sign in at the provider.
const FlowLife = 15 * time.Minute

// Flow is a sign-on that has begun. The browser keeps the ticket, and goes to the URL.
type Flow struct{ URL, State, Ticket string }

// ticket is all that a node must know to finish a flow. The nonce and the PKCE
// verifier are derived from it, so only the cluster knows the verifier.
type ticket struct {
	State    string    `json:"s"`
	Callback string    `json:"c"`
	Return   string    `json:"r"`
	Expires  time.Time `json:"e"`
}

var encode = base64.RawURLEncoding.EncodeToString

func (p *Provider) derive(purpose, from string) string {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte("sign-on " + purpose + " " + from))
	return encode(mac.Sum(nil))
}

func (p *Provider) seal(t ticket) string {
	data, _ := json.Marshal(t) // strings and a time of our own
	return encode(data) + "." + p.derive("ticket", encode(data))
}

func (p *Provider) unseal(sealed, state string) (t ticket, ok bool) {
	body, seal, _ := strings.Cut(sealed, ".")
	data, err := base64.RawURLEncoding.DecodeString(body)
	if err != nil || !hmac.Equal([]byte(seal), []byte(p.derive("ticket", body))) || json.Unmarshal(data, &t) != nil {
		return ticket{}, false
	}
	return t, t.State == state && p.now().Before(t.Expires)
}

func (p *Provider) oauth(pub *published, callback string) *oauth2.Config {
	scopes := slices.DeleteFunc(slices.Clone(p.Scopes), func(s string) bool { return s == oidc.ScopeOpenID })
	endpoint := pub.Endpoint()
	// Left to guess, the library sends a refused code a second time, and reports only that failure.
	var offered struct {
		Methods []string `json:"token_endpoint_auth_methods_supported"`
	}
	_ = pub.Claims(&offered) // without the list, the standard's default holds
	if endpoint.AuthStyle = oauth2.AuthStyleInHeader; p.ClientSecret == "" || len(offered.Methods) > 0 && !slices.Contains(offered.Methods, "client_secret_basic") {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: endpoint,
		RedirectURL: callback, Scopes: append([]string{oidc.ScopeOpenID}, scopes...),
	}
}

// Begin starts an authorization code flow. Finish gives returnTo back.
func (p *Provider) Begin(ctx context.Context, callback, returnTo string) (Flow, error) {
	pub, err := p.discover(ctx)
	if err != nil {
		return Flow{}, err
	}
	t := ticket{rand.Text(), callback, returnTo, p.now().Add(FlowLife)}
	address := p.oauth(pub, callback).AuthCodeURL(t.State, oidc.Nonce(p.derive("nonce", t.State)), oauth2.S256ChallengeOption(p.derive("verifier", t.State)))
	return Flow{address, t.State, p.seal(t)}, nil
}

// Finish takes a flow's ticket, and the query with which the provider sent the browser back.
func (p *Provider) Finish(ctx context.Context, sealed string, answer url.Values) (_ Claims, returnTo string, err error) {
	t, ok := p.unseal(sealed, answer.Get("state"))
	switch {
	case !ok:
		err = repo.Errorf(ErrExpired, "The sign-on took too long, or was begun in another browser.")
	case answer.Has("iss") && answer.Get("iss") != p.Issuer:
		err = repo.Errorf(ErrRejected, "The answer is from the issuer %.200q.", answer.Get("iss"))
	case answer.Has("error"):
		err = repo.Errorf(ErrDenied, "The provider answered %.80q: %.200q.", answer.Get("error"), answer.Get("error_description"))
	}
	if err != nil {
		return Claims{}, t.Return, err
	}
	c, err := p.redeem(oidc.ClientContext(ctx, p.client), t, answer.Get("code"))
	return c, t.Return, err
}

func (p *Provider) redeem(ctx context.Context, t ticket, code string) (Claims, error) {
	pub, err := p.discover(ctx)
	if err != nil {
		return Claims{}, err
	}
	granted, err := p.oauth(pub, t.Callback).Exchange(ctx, code, oauth2.VerifierOption(p.derive("verifier", t.State)))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode < http.StatusInternalServerError {
		return Claims{}, repo.Errorf(ErrRejected, "The provider did not take the code (%.80q). It has been used, or the client's id or secret is wrong.", cmp.Or(refused.ErrorCode, refused.Response.Status))
	} else if err != nil {
		return Claims{}, away(err)
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := pub.verify(ctx, raw)
	if err != nil {
		return Claims{}, err
	}
	var said object
	if token.Claims(&said) != nil || !slices.Contains(token.Audience, p.ClientID) || said["azp"] != nil && said["azp"] != p.ClientID || token.Nonce != p.derive("nonce", t.State) {
		return Claims{}, repo.Errorf(ErrRejected, "The ID token is for another client or another sign-on.")
	}
	// Some providers keep all but the subject out of the ID token.
	if _, hasGroups := groupsIn(said, p.GroupsClaim); !hasGroups && pub.UserInfoEndpoint() != "" {
		info, err := pub.UserInfo(ctx, oauth2.StaticTokenSource(granted))
		var more object
		if err == nil {
			err = info.Claims(&more)
		}
		if err != nil {
			return Claims{}, away(err)
		}
		if info.Subject != token.Subject {
			return Claims{}, repo.Errorf(ErrRejected, "The provider's user information is of another subject than its ID token.")
		}
		maps.Copy(more, said)
		said = more
	}
	return p.claims(token, said)
}
