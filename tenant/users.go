package tenant

import (
	"cmp"
	"context"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"github.com/cairnrepo/cairn/repo"
)

const (
	emailDomain = "cairn.invalid" // for users who have given no address
	maxDetail   = 200
)

// User is an account, without its secrets.
type User struct {
	Name        string `json:"name"`
	FullName    string `json:"full_name"`
	Email       string `json:"email"`
	Operator    bool   `json:"operator"`
	Disabled    bool   `json:"disabled"`
	HasPassword bool   `json:"has_password"`
	// Identity is set for a user who signs on through a provider.
	Identity Identity `json:"identity,omitzero"`
}

// UserPatch is a change of an account. What is nil stays.
type UserPatch struct {
	FullName *string `json:"full_name"`
	Email    *string `json:"email"`
	Operator *bool   `json:"operator"`
	Disabled *bool   `json:"disabled"`
}

func noUser(name string) error { return repo.Errorf(repo.ErrNotFound, "There is no user %.80q.", name) }

func newUser(name string) *userRecord {
	return &userRecord{Name: name, FullName: name, Email: name + "@" + emailDomain}
}

func (u *userRecord) public() User {
	return User{u.Name, u.FullName, u.Email, u.Operator, u.Disabled, u.Password != "", u.Identity}
}

func (u *userRecord) actor() repo.Actor {
	return repo.Actor{Name: u.Name, FullName: u.FullName, Email: u.Email}
}

// checkDetail refuses text that a commit's header could not carry.
func checkDetail(what, text string) error {
	if len(text) > maxDetail || strings.ContainsAny(text, "<>") || strings.ContainsFunc(text, unicode.IsControl) {
		return repo.Errorf(repo.ErrInvalid, "A %s can have up to %d bytes, without <, > or control characters.", what, maxDetail)
	}
	return nil
}

func (u *userRecord) apply(p UserPatch) error {
	defaults := newUser(u.Name)
	if p.FullName != nil {
		u.FullName = cmp.Or(strings.TrimSpace(*p.FullName), defaults.FullName)
	}
	if p.Email != nil {
		u.Email = cmp.Or(strings.TrimSpace(*p.Email), defaults.Email)
	}
	if address, err := mail.ParseAddress(u.Email); err != nil || address.Address != u.Email {
		return repo.Errorf(repo.ErrInvalid, "%.80q is not an e-mail address. Write it like ana@example.com.", u.Email)
	}
	if p.Operator != nil {
		u.Operator = *p.Operator
	}
	if p.Disabled != nil {
		if u.Disabled = *p.Disabled; u.Disabled {
			u.Generation, u.Invitations = u.Generation+1, nil
		}
	}
	return cmp.Or(checkDetail("full name", u.FullName), checkDetail("mail address", u.Email))
}

// Users lists all accounts by name, for an operator.
func (c *Caller) Users() ([]User, error) {
	if err := c.MustOperate(); err != nil {
		return nil, err
	}
	users := make([]User, 0, len(c.records.users))
	for _, name := range slices.Sorted(maps.Keys(c.records.users)) {
		users = append(users, c.records.users[name].public())
	}
	return users, nil
}

// CreateUser adds an account. Without a password, it returns an invitation to set one.
func (c *Caller) CreateUser(ctx context.Context, name, password string, p UserPatch) (_ User, invitation string, err error) {
	u := newUser(name)
	if err := cmp.Or(c.MustOperate(), repo.CheckName("user", name), u.apply(p)); err != nil {
		return User{}, "", err
	} else if strings.EqualFold(name, repo.System) {
		return User{}, "", repo.Errorf(repo.ErrExists, "%q is the name under which Cairn itself makes changes. Choose another.", name)
	}
	if password == "" {
		invitation = u.invite(c.accounts.dir.Now())
	} else if u.Password, err = hashPassword(ctx, password); err != nil {
		return User{}, "", err
	}
	return u.public(), invitation, c.change(ctx, "Create user "+name, (*Caller).MustOperate, func(e *edit) error {
		for other := range e.users {
			if strings.EqualFold(other, name) {
				return repo.Errorf(repo.ErrExists, "There is a user %q already. Choose another name.", other)
			}
		}
		e.putUser(u)
		return nil
	})
}

// UpdateUser changes an account. Users change their own name and address; operators all else.
func (c *Caller) UpdateUser(ctx context.Context, name string, p UserPatch) (updated User, err error) {
	err = c.changeUser(ctx, name, "Change user "+name, func(e *edit, u *userRecord) error {
		if (p.Operator != nil || p.Disabled != nil) && !e.users[c.user.Name].Operator {
			return repo.Errorf(ErrForbidden, "Only an operator can name operators or disable users.")
		}
		if err := u.apply(p); err != nil {
			return err
		}
		updated = u.public()
		for _, other := range e.users {
			if other.Name == name {
				other = u
			}
			if other.Operator && !other.Disabled {
				return nil
			}
		}
		return repo.Errorf(repo.ErrConflict, "%s is the last operator. Name another one first.", name)
	})
	return updated, err
}
