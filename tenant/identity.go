package tenant

import (
	"context"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const maxSubject = 255 // as OpenID Connect has it

// Identity is a person as an OpenID provider knows them. Nothing else ties a sign-on to a user.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// key files an identity among the hashes of tokens, none of which looks like it.
func (id Identity) key() string { return id.Issuer + " " + id.Subject }

// identified returns the user who has an identity, or nil.
func (r *records) identified(id Identity) *userRecord { return r.users[r.tokens[id.key()]] }

// Link makes a subject of the provider sign on as a user or, if it is empty, nobody. It is for
// an operator, and takes the subject from whoever had it. The sessions of both end.
func (c *Caller) Link(ctx context.Context, name, subject string) (linked User, err error) {
	var id Identity
	if err := c.MustOperate(); err != nil {
		return User{}, err
	} else if subject != "" {
		if c.accounts.provider == nil {
			return User{}, repo.Errorf(repo.ErrConflict, "This cluster has no sign-on provider. Start its nodes with --oidc-issuer.")
		}
		if len(subject) > maxSubject {
			return User{}, repo.Errorf(repo.ErrInvalid, "A subject has at most %d bytes. Give the claim sub, and not the token.", maxSubject)
		}
		id = Identity{c.accounts.provider.Issuer, subject}
	}
	err = c.change(ctx, "Set the identity of "+name, (*Caller).MustOperate, func(e *edit) error {
		give := func(name string, id Identity) error {
			u, err := e.user(name)
			if err != nil {
				return err
			}
			if u.Identity != id {
				u.Identity, u.ClaimGroups, u.Claimed, u.Generation = id, nil, time.Time{}, u.Generation+1
			}
			linked = u.public()
			return nil
		}
		if former := e.identified(id); former != nil && former.Name != name {
			_ = give(former.Name, Identity{}) // they have just been found
		}
		return give(name, id)
	})
	return linked, err
}
