package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const maxTokens = 1000 // for one user

// Token describes a token. Its secret is shown once, when it is made.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	TokenTerms
}

// TokenTerms say how far and how long a token reaches.
type TokenTerms struct {
	Scope Scope `json:"scope"`
	// Tenant, and within it Repo, is the only one that it reaches. They are the names of when it was made.
	Tenant  string    `json:"tenant,omitempty"`
	Repo    string    `json:"repo,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

func (u *userRecord) addToken(name, secret string, now time.Time) *tokenRecord {
	u.Tokens = append(u.Tokens, tokenRecord{Token: Token{newID(), name, now, TokenTerms{Scope: ScopeAll}}, Hash: hashSecret(secret)})
	return &u.Tokens[len(u.Tokens)-1]
}

// settle checks a new token's terms, and ties it to the ids of the places that they name.
func (t *tokenRecord) settle(ctx context.Context, owner *Caller, terms TokenTerms) error {
	if terms.Scope == "" && terms.Tenant != "" {
		terms.Scope = ScopeAdmin
	}
	terms.Scope, terms.Expires = cmp.Or(terms.Scope, ScopeAll), terms.Expires.UTC()
	switch t.TokenTerms = terms; {
	case t.Scope.role() == "":
		return repo.Errorf(repo.ErrInvalid, "%.40q is not a scope. Use read, write, admin or all.", t.Scope)
	case t.expiredAt(t.Created) || t.Expires.Year() > 9999:
		return repo.Errorf(repo.ErrInvalid, "A token must expire after now, which is %s, and before the year 10000.", t.Created.UTC().Format(time.RFC3339))
	case t.Tenant == "" && t.Repo != "":
		return repo.Errorf(repo.ErrInvalid, "A token for one repository needs its tenant too.")
	case t.Tenant == "":
		return nil
	case t.Scope == ScopeAll:
		return repo.Errorf(repo.ErrInvalid, "A token with the scope all reaches every tenant of its user. For one tenant, use read, write or admin.")
	}
	place, err := owner.enter(t.Tenant, Guest)
	if err == nil && t.Repo != "" {
		var s *repo.Snapshot
		if s, _, err = owner.Open(ctx, repo.Name{Tenant: t.Tenant, Repo: t.Repo}, Viewer); err == nil {
			t.RepoID = s.ID()
		}
	}
	t.TenantID = place.ID
	return err
}

// Tokens lists a user's tokens, oldest first.
func (c *Caller) Tokens(user string) ([]Token, error) {
	u, err := c.record(user)
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, len(u.Tokens))
	for i, t := range u.Tokens {
		tokens[i] = t.Token
	}
	return tokens, nil
}

// CreateToken makes a token for a user, and returns its secret.
func (c *Caller) CreateToken(ctx context.Context, user, name string, terms TokenTerms) (token Token, secret string, err error) {
	secret = c.accounts.newSecret(tokenPrefix)
	if err := cmp.Or(c.mustManage(user), c.mustOutlast(user, terms.Expires)); err != nil {
		return Token{}, "", err
	}
	err = c.changeUser(ctx, user, "Create a token of "+user, func(e *edit, u *userRecord) error {
		if name == "" || len(name) > maxDetail {
			return repo.Errorf(repo.ErrInvalid, "A token needs a name of up to %d bytes that says what it is for.", maxDetail)
		}
		if len(u.Tokens) >= maxTokens {
			return repo.Errorf(repo.ErrConflict, "A user can have at most %d tokens. Delete some.", maxTokens)
		}
		added := u.addToken(name, secret, c.accounts.dir.Now())
		if user == c.user.Name {
			added.Proven = c.proven
		}
		err := added.settle(ctx, &Caller{accounts: c.accounts, records: e.records, user: u}, terms)
		token = added.Token
		return err
	})
	return token, secret, err
}

// DeleteToken revokes a token.
func (c *Caller) DeleteToken(ctx context.Context, user, id string) error {
	return c.changeUser(ctx, user, "Delete a token of "+user, func(_ *edit, u *userRecord) error {
		at := slices.IndexFunc(u.Tokens, func(t tokenRecord) bool { return t.ID == id })
		if at < 0 {
			return repo.Errorf(repo.ErrNotFound, "%s has no token with the id %.80q.", user, id)
		}
		u.Tokens = slices.Delete(u.Tokens, at, at+1)
		return nil
	})
}
