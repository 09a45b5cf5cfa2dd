package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	invitationLife = 7 * 24 * time.Hour
	maxInvitations = 16 // for one user; nodes that start together each print one
)

// invite returns a secret that sets the user's password once.
func (u *userRecord) invite(now time.Time) string {
	secret := rand.Text()
	u.Invitations = append(u.Invitations[max(0, len(u.Invitations)+1-maxInvitations):], invitation{hashSecret(secret), now.Add(invitationLife)})
	return secret
}

// Invite returns a new invitation for a user, for an operator. Earlier ones
// become void; the user's password works until they set another.
func (c *Caller) Invite(ctx context.Context, name string) (secret string, err error) {
	if err := c.mustOutlast(name, time.Time{}); err != nil {
		return "", err
	}
	err = c.change(ctx, "Invite "+name, (*Caller).MustOperate, func(e *edit) error {
		u, err := e.user(name)
		if err != nil {
			return err
		}
		if u.Disabled {
			return repo.Errorf(repo.ErrConflict, "%s is disabled. Enable them first.", name)
		}
		u.Invitations = nil
		secret = u.invite(c.accounts.dir.Now())
		return nil
	})
	return secret, err
}

// Recover makes a user an enabled operator, and returns an invitation for
// them. It is for someone who can write to the directory but cannot sign in.
func (a *Accounts) Recover(ctx context.Context, name string) (secret string, err error) {
	err = a.change(ctx, system, func(e *edit) error {
		u, err := e.user(name)
		if err != nil {
			return err
		}
		u.Operator, u.Disabled, u.Invitations, e.message = true, false, nil, "Recover "+name
		secret = u.invite(a.dir.Now())
		return nil
	})
	return secret, err
}

func (r *records) invited(secret string, now time.Time) (string, error) {
	hash := hashSecret(secret)
	for _, u := range r.users {
		if slices.ContainsFunc(u.Invitations, func(i invitation) bool { return i.Hash == hash && now.Before(i.Expires) }) {
			return u.Name, nil
		}
	}
	return "", repo.Errorf(repo.ErrNotFound, "This link has been used, or has expired. Sign in, or ask an operator for a new one.")
}

// Invited returns the name of the user that an invitation is for.
func (a *Accounts) Invited(ctx context.Context, secret string) (string, error) {
	current, _, err := a.records(ctx)
	if err != nil {
		return "", err
	}
	return current.invited(secret, a.dir.Now())
}

// Accept uses up an invitation to set its user's password, and signs them in.
func (a *Accounts) Accept(ctx context.Context, secret, password, address string) (_ User, session string, err error) {
	name, err := a.Invited(ctx, secret)
	if err != nil {
		return User{}, "", err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return User{}, "", err
	}
	var u *userRecord
	err = a.change(ctx, newUser(name).actor(), func(e *edit) (err error) {
		_, err = e.invited(secret, a.dir.Now())
		if err = cmp.Or(err, e.mayChange()); err == nil {
			u, _ = e.user(name) // the invitation is theirs
			u.setPassword(hash)
			e.message = "Accept the invitation of " + name
		}
		return err
	})
	if err != nil {
		return User{}, "", err
	}
	session, err = a.startSession(u, SessionLife, "invitation", address)
	return u.public(), session, err
}
