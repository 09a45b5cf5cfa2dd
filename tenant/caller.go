package tenant

import (
	"context"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/sso"
)

// Caller is a verified user, with the records as they were when the request arrived.
// Each of its methods checks that the user may do what it does.
type Caller struct {
	accounts *Accounts
	records  *records
	user     *userRecord
	// proven is the identity that the provider has confirmed for these credentials, or for those that made them.
	proven Identity
}

// Credentials are what a request carries: a token, with or without its user's name, a session, or another cell's word.
type Credentials struct {
	User, Token, Session string
	Voucher              *Voucher
}

// Authenticate returns the user that the credentials belong to.
func (a *Accounts) Authenticate(ctx context.Context, c Credentials) (*Caller, error) {
	if c.Voucher != nil {
		return a.authenticateVoucher(ctx, c.Voucher)
	}
	if c.Token == "" && c.Session == "" {
		return nil, repo.Errorf(ErrUnauthenticated, "Sign in, or send a token as Authorization: Bearer TOKEN.")
	}
	current, _, err := a.records(ctx)
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		hash := hashSecret(c.Token)
		if u, err := current.bearer(hash, a.dir.Now()); err != nil {
			return nil, err
		} else if u != nil && (c.User == "" || c.User == u.Name) {
			return &Caller{a, current, u, u.token(hash).Proven}, nil
		}
		if a.provider != nil && sso.IsToken(c.Token) {
			return a.authenticateBearer(ctx, c.Token)
		}
		return nil, repo.Errorf(ErrUnauthenticated, "The token is wrong or revoked, or was sent with a user name that is not its owner's. A password does not work here; make a token on your account page.")
	}
	s, err := a.sessions.find(c.Session)
	if err != nil {
		return nil, err
	}
	if u := current.users[s.User]; u != nil && !u.Disabled && u.Generation == s.Generation && s.Link == nil {
		return &Caller{a, current, u, s.Proven}, nil
	}
	return nil, repo.Errorf(ErrUnauthenticated, "Your session has ended. Sign in again.")
}

// User is the caller's own account.
func (c *Caller) User() User { return c.user.public() }

// Actor is the caller as commits, locks and events name them.
func (c *Caller) Actor() repo.Actor { return c.user.actor() }

// MustOperate fails unless the caller is an operator.
func (c *Caller) MustOperate() error {
	if l := c.user.limit; l != nil && l.operator {
		return c.mustOwnAccount()
	}
	if !c.user.Operator {
		return repo.Errorf(ErrForbidden, "Only an operator can do that. Ask one.")
	}
	return nil
}

func (c *Caller) mustManage(user string) error {
	if user == c.user.Name {
		return c.mustOwnAccount()
	}
	return c.MustOperate()
}

// change makes an edit in the caller's name, if they are still allowed to when it commits.
func (c *Caller) change(ctx context.Context, message string, allowed func(now *Caller) error, decide func(*edit) error) error {
	return c.accounts.change(ctx, c.Actor(), func(e *edit) error {
		now := c.in(e.records)
		if now == nil {
			return repo.Errorf(ErrUnauthenticated, "Your account is disabled. Ask an operator.")
		}
		if err := allowed(now); err != nil {
			return err
		}
		e.message = message
		return decide(e)
	})
}

// changeUser edits the caller's own record or, for an operator, anyone's.
func (c *Caller) changeUser(ctx context.Context, name, message string, decide func(*edit, *userRecord) error) error {
	return c.change(ctx, message, func(now *Caller) error { return now.mustManage(name) }, func(e *edit) error {
		u, err := e.user(name)
		if err != nil {
			return err
		}
		return decide(e, u)
	})
}

// record returns the caller's own record or, for an operator, anyone's.
func (c *Caller) record(name string) (*userRecord, error) {
	if err := c.mustManage(name); err != nil {
		return nil, err
	}
	if c.records.users[name] == nil {
		return nil, noUser(name)
	}
	return c.records.users[name], nil
}
