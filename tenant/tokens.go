package tenant

import (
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
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

func (u *userRecord) addToken(name, secret string, now time.Time) Token {
	token := Token{newID(), name, now}
	u.Tokens = append(u.Tokens, tokenRecord{token, hashSecret(secret)})
	return token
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
func (c *Caller) CreateToken(ctx context.Context, user, name string) (token Token, secret string, err error) {
	secret = "cairn_" + rand.Text()
	err = c.changeUser(ctx, user, "Create a token of "+user, func(_ *edit, u *userRecord) error {
		if name == "" || len(name) > maxDetail {
			return repo.Errorf(repo.ErrInvalid, "A token needs a name of up to %d bytes that says what it is for.", maxDetail)
		}
		if len(u.Tokens) >= maxTokens {
			return repo.Errorf(repo.ErrConflict, "A user can have at most %d tokens. Delete some.", maxTokens)
		}
		token = u.addToken(name, secret, c.accounts.dir.Now())
		return nil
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
