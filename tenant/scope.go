package tenant

import (
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// Scope is the most that a token may do. It never gives more than its user has at that moment.
type Scope string

// The scopes. Each includes those before it.
const (
	ScopeRead  Scope = "read"  // as a viewer who changes nothing
	ScopeWrite Scope = "write" // as an editor
	ScopeAdmin Scope = "admin" // as an admin
	ScopeAll   Scope = "all"   // also the user's own account, and what an operator does
)

// role is empty for what is no scope.
func (s Scope) role() Role {
	switch s {
	case ScopeRead:
		return Viewer
	case ScopeWrite:
		return Editor
	case ScopeAdmin, ScopeAll:
		return Admin
	}
	return ""
}

// limit is what a caller's token leaves of their rights.
type limit struct {
	*tokenRecord
	// operator is the user's own standing, which a narrow token has only as a role in tenants.
	operator bool
}

// narrow takes a role in the repository with an id or, without one, in the tenant.
func (l *limit) narrow(role Role, tenantID, repoID string) Role {
	switch {
	case l.TenantID != "" && l.TenantID != tenantID:
		return ""
	case l.RepoID != "" && l.RepoID != repoID:
		return role.atMost(Guest)
	}
	return role.atMost(l.Scope.role())
}

// through returns the user as one of their tokens shows them. For a narrow
// token that is no operator, so no check of that standing can forget the token.
func (u *userRecord) through(token *tokenRecord) *userRecord {
	if token.Scope == ScopeAll && token.Expires.IsZero() {
		return u
	}
	shown := *u
	shown.limit, shown.Operator = &limit{token, u.Operator}, u.Operator && token.Scope == ScopeAll
	return &shown
}

func (t *Token) expiredAt(now time.Time) bool { return !t.Expires.IsZero() && !now.Before(t.Expires) }

// bearer returns the user of the token with a hash, as it shows them, or nil if there is none.
func (r *records) bearer(hash string, now time.Time) (*userRecord, error) {
	u := r.users[r.tokens[hash]]
	if u == nil || u.Disabled {
		return nil, nil
	}
	token := u.token(hash)
	if token.expiredAt(now) {
		return nil, repo.Errorf(ErrUnauthenticated, "The token expired at %s. Make a new one on your account page.", token.Expires.UTC().Format(time.RFC3339))
	}
	return u.through(token), nil
}

func (u *userRecord) token(hash string) *tokenRecord {
	for i := range u.Tokens {
		if u.Tokens[i].Hash == hash {
			return &u.Tokens[i]
		}
	}
	return nil
}

// in returns the caller under later records, within the same token's limit. It is nil if they are disabled.
func (c *Caller) in(later *records) *Caller {
	now := *c
	if now.records, now.user = later, later.users[c.user.Name]; now.user == nil || now.user.Disabled {
		return nil
	}
	if l := c.user.limit; l != nil {
		now.user = now.user.through(l.tokenRecord)
	}
	return &now
}

// Unlimited returns the caller's user without the limit of their token, or nil if it sets none.
// It is for finding out what the token keeps from them, and never for acting.
func (c *Caller) Unlimited() *Caller {
	if c.user.limit == nil {
		return nil
	}
	return &Caller{c.accounts, c.records, c.records.users[c.user.Name], c.proven}
}

// mustOwnAccount fails if the caller's token is one for tenants only.
func (c *Caller) mustOwnAccount() error {
	if l := c.user.limit; l != nil && l.Scope != ScopeAll {
		return repo.Errorf(ErrForbidden, "That needs a token with the scope all, and this one has %s. Use another, or sign in.", l.Scope)
	}
	return nil
}

// mustOutlast keeps a token from giving its own user a credential that ends later. The zero time is never.
func (c *Caller) mustOutlast(user string, end time.Time) error {
	if l := c.user.limit; l != nil && user == c.user.Name && !l.Expires.IsZero() && (end.IsZero() || end.After(l.Expires)) {
		return repo.Errorf(ErrForbidden, "This token expires at %s, and cannot make a password, link or token that lasts longer. Use another, or sign in.", l.Expires.UTC().Format(time.RFC3339))
	}
	return nil
}

func (c *Caller) mustWrite() error {
	if l := c.user.limit; l != nil && l.Scope == ScopeRead {
		return repo.Errorf(ErrForbidden, "This token has the scope read, so nothing was changed. Use one with a wider scope.")
	}
	return nil
}
