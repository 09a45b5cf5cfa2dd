package tenant

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/sso"
)

const (
	introduceVerb = "introduce"
	// What is sealed for an introduction passes through NATS, and must be no way in.
	vouchPurpose, introducePurpose = "vouch", "introduce"
)

// Voucher is another cell's word that it has verified a user who signs on through a provider.
type Voucher struct {
	Claims sso.Claims `json:"claims"`
	// Token is set if they came with one. It has the terms, and no hash.
	Token *tokenRecord `json:"token,omitempty"`
}

func (u *userRecord) claims() sso.Claims {
	return sso.Claims{
		Issuer: u.Identity.Issuer, Subject: u.Identity.Subject, Username: u.Name, FullName: u.FullName, Email: u.Email,
		Groups: u.ClaimGroups, HasGroups: true, Issued: u.Claimed,
	}
}

// signedOn reports whether other cells may take the caller for their identity. Having one
// is not enough, since an operator can tie any to a user, and make passwords and tokens for them.
func (c *Caller) signedOn() bool { return c.proven != (Identity{}) && c.proven == c.user.Identity }

func (c *Caller) vouch(to directory.Cell, credentials Credentials) (string, error) {
	v := Voucher{Claims: c.user.claims()}
	if credentials.Voucher != nil {
		v.Token = credentials.Voucher.Token
	} else if token := c.user.token(hashSecret(credentials.Token)); token != nil {
		v.Token = new(*token)
		v.Token.Hash = ""
	}
	return c.accounts.Cells().Seal(to, vouchPurpose, v)
}

// ReadVoucher verifies what another cell has sent with a request.
func (a *Accounts) ReadVoucher(seal string) (*Voucher, error) {
	v := new(Voucher)
	if err := a.Cells().Unseal(seal, vouchPurpose, v); err != nil {
		return nil, repo.Errorf(ErrForbidden, "The cell %s refuses another cell's word for you: %v. Tell an operator.", a.cell, err)
	}
	return v, nil
}

// authenticateVoucher gives the identity what this cell gives it, within its token's terms.
func (a *Accounts) authenticateVoucher(ctx context.Context, v *Voucher) (*Caller, error) {
	c, err := a.receive(ctx, v.Claims, false)
	if err == nil && v.Token != nil {
		c.user = c.user.through(v.Token)
	}
	return c, err
}

// introduce tells the other cells of a user who has just signed on, so that
// their admins can name them, and their groups count there.
func (a *Accounts) introduce(ctx context.Context, u *userRecord) {
	d := a.Cells()
	if !d.Trusting() {
		return
	}
	var telling sync.WaitGroup
	for _, cell := range d.Others() {
		telling.Go(func() {
			if seal, err := d.Seal(cell, introducePurpose, u.claims()); err == nil {
				_, _ = d.Call(ctx, cell, introduceVerb, seal) // a voucher, or the next sign-on, says the same
			}
		})
	}
	telling.Wait()
}

func (a *Accounts) answerIntroduction(ctx context.Context, call directory.Call) ([]byte, error) {
	var seal string
	var claims sso.Claims
	err := json.Unmarshal(call.Body, &seal)
	if err == nil {
		err = a.Cells().Unseal(seal, introducePurpose, &claims)
	}
	if err == nil {
		_, err = a.receive(ctx, claims, false)
	}
	return nil, err
}
