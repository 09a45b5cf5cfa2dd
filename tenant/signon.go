package tenant

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/sso"
)

// bySignOn is how a session starts at the provider.
const bySignOn = "sso"

// Trust makes a provider's word a way in. Call it before the first request.
func (a *Accounts) Trust(p *sso.Provider) { a.provider = p }

// Provider returns the one that is trusted, or nil.
func (a *Accounts) Provider() *sso.Provider { return a.provider }

// SignOn finishes a browser's flow and starts a session. It returns the flow's page even if it fails.
func (a *Accounts) SignOn(ctx context.Context, ticket string, answer url.Values, address string) (secret, returnTo string, err error) {
	claims, returnTo, err := a.provider.Finish(ctx, ticket, answer)
	if err != nil {
		return "", returnTo, err
	}
	c, err := a.receive(ctx, claims, true)
	if err == nil {
		a.introduce(ctx, c.user)
		secret, err = a.startSession(c.user, a.provider.SessionLife, bySignOn, address)
	}
	return secret, returnTo, err
}

// authenticateBearer takes a token of the provider's. One that says nothing of groups has none, and takes none from the user.
func (a *Accounts) authenticateBearer(ctx context.Context, token string) (*Caller, error) {
	claims, err := a.provider.Bearer(ctx, token)
	if errors.Is(err, sso.ErrRejected) {
		err = repo.Errorf(ErrUnauthenticated, "%s", repo.Explain(err).Text)
	}
	if err != nil {
		return nil, err
	}
	c, err := a.receive(ctx, claims, false)
	if err != nil {
		return nil, err
	}
	// Like any token that expires, it can make no credential that outlasts it.
	c.user = c.user.through(&tokenRecord{Token: Token{TokenTerms: TokenTerms{Scope: ScopeAll, Expires: claims.Expires}}})
	if !claims.HasGroups {
		c.user.ClaimGroups = nil // in the copy that was just made
	}
	return c, nil
}

// receive returns the user who has an identity, with the groups that the provider
// has named last. An identity that is new gets a new user, who has no role anywhere.
func (a *Accounts) receive(ctx context.Context, claims sso.Claims, justNow bool) (*Caller, error) {
	id := Identity{claims.Issuer, claims.Subject}
	outdated := func(u *userRecord) bool {
		// An older token that is still valid must not bring back a group that a newer one took away.
		return u == nil || !u.Disabled && !slices.Equal(u.ClaimGroups, claims.Groups) && (justNow || claims.HasGroups && claims.Issued.After(u.Claimed))
	}
	current, _, err := a.records(ctx)
	if err == nil && outdated(current.identified(id)) {
		err = a.change(ctx, system, func(e *edit) error {
			u := e.identified(id)
			switch {
			case !outdated(u):
				return nil
			case u == nil:
				u = e.newcomer(id, claims)
				e.putUser(u)
				e.message = "Create user " + u.Name + " at their first sign-on"
			default:
				u, _ = e.user(u.Name) // they have just been found
				e.message = "Take the groups of " + u.Name + " from the provider"
			}
			u.ClaimGroups, u.Claimed = claims.Groups, claims.Issued
			return e.mayChange()
		})
		if err == nil {
			current, _, err = a.records(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	u := current.identified(id)
	if u == nil || u.Disabled {
		return nil, repo.Errorf(ErrUnauthenticated, "The account of the subject %.200q is disabled. Ask an operator.", id.Subject)
	}
	return &Caller{accounts: a, records: current, user: u, proven: id}, nil
}

// newcomer makes a user under a name that nobody has.
func (r *records) newcomer(id Identity, claims sso.Claims) *userRecord {
	taken := map[string]bool{repo.System: true}
	for name := range r.users {
		taken[strings.ToLower(name)] = true
	}
	wanted := suggestName(claims.Username)
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + "-" + strconv.Itoa(n)
	}
	u := newUser(name)
	for _, detail := range []UserPatch{{FullName: &claims.FullName}, {Email: &claims.Email}} {
		if tried := *u; tried.apply(detail) == nil { // what a commit cannot carry is left out
			*u = tried
		}
	}
	u.Identity = id
	return u
}

// suggestName makes a user's name of a provider's, which may be an e-mail address or any text.
func suggestName(text string) string {
	text, _, _ = strings.Cut(text, "@")
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(text))
	text = strings.Join(strings.Fields(text), "-")
	return cmp.Or(strings.Trim(text[:min(len(text), 50)], "-_"), "user")
}
