package tenant

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
)

const (
	tokenPrefix = "cairn_"
	// randomLength is that of rand.Text, which has no underscore.
	randomLength = 26
)

// ErrCellAway means that the cell which must answer a request cannot be reached.
var ErrCellAway = errors.New("cell does not answer")

// newSecret returns a secret that names this cell.
func (a *Accounts) newSecret(prefix string) string { return prefix + a.cell + "_" + rand.Text() }

func cellOf(secret, prefix string) string {
	rest, ok := strings.CutPrefix(secret, prefix)
	if at := strings.LastIndexByte(rest, '_'); ok && at > 0 && len(rest)-at-1 >= randomLength {
		return rest[:at]
	}
	return ""
}

// TokenCell returns the cell that has made a token. A provider's token names none, nor does the first operator's.
func TokenCell(token string) string { return cellOf(token, tokenPrefix) }

// LinkCell returns the cell that has made a link.
func LinkCell(secret string) string { return cellOf(secret, LinkPrefix) }

// Qualify adds this cell's name to an invitation, unless there may be no need.
func (a *Accounts) Qualify(invitation string) string {
	if a.cell == DefaultName && a.Cells().Alone() {
		return invitation
	}
	return invitation + "@" + a.cell
}

// Errand is what a request says about where it belongs.
type Errand struct {
	Credentials Credentials
	// Home is the cell that the credentials name, if any.
	Home string
	// Tenant is the one that it is about, and Cell the one that it asks for, which counts for more. Either may be empty.
	Tenant, Cell string
	// Fresh asks for no shortcut, because a view that lags has led the request astray.
	Fresh bool
}

// Destination is another cell that a request goes to.
type Destination struct {
	Cell directory.Cell
	// Voucher, if set, goes in place of the request's credentials.
	Voucher string
	// Verified means that the credentials hold in this cell. If the other one refuses them, this one answers.
	Verified bool
	// Stranger means that the caller is not known to belong there, and must not learn of an outage.
	Stranger bool
}

// Route returns the cell that must answer a request, or nil for this one. That is also the
// result for one who may not enter the tenant, so that they get the answer for an unknown name.
//
// A cell's credentials go to that cell alone. It vouches for their user to any other.
func (a *Accounts) Route(ctx context.Context, e Errand) (*Destination, error) {
	d := a.Cells()
	if e.Home != "" && e.Home != a.cell {
		if cell, known := d.Cell(ctx, e.Home); known {
			return &Destination{Cell: cell}, nil
		}
		// To call the token wrong would make git forget it. It may also be from before this cell was renamed.
		if d.Uninformed() {
			if _, err := a.Authenticate(ctx, e.Credentials); err != nil {
				return nil, repo.Errorf(ErrCellAway, "This node has not reached NATS yet, so it cannot find the cell %.80q. Nothing was changed; try again later.", e.Home)
			}
		}
	}
	if e.Credentials == (Credentials{}) || e.Cell == a.cell || e.Cell == "" && (e.Tenant == "" || !e.Fresh && a.Has(e.Tenant)) {
		return nil, nil
	}
	caller, err := a.Authenticate(ctx, e.Credentials)
	portable := e.Credentials.Token != "" && e.Home == ""
	if err != nil && (!portable || !errors.Is(err, ErrUnauthenticated)) || e.Cell == "" && a.Has(e.Tenant) {
		return nil, nil
	}
	var to *Destination
	var refusal error
	if portable || caller.signedOn() && d.Trusting() {
		if !e.Fresh {
			to, refusal = a.choose(ctx, e, caller, portable, false)
		}
		if to == nil {
			to, refusal = a.choose(ctx, e, caller, portable, true)
		}
	}
	switch {
	case to == nil && refusal == nil && e.Cell != "" && caller != nil:
		return nil, noCell(e.Cell)
	case to == nil:
		return nil, refusal
	case portable:
		return to, nil
	}
	to.Voucher, err = caller.vouch(to.Cell, e.Credentials)
	return to, err
}

func entriesOf[T any](ctx context.Context, d *directory.Directory, kind, name string, fresh bool) []directory.Entry[T] {
	if fresh {
		return directory.Lookup[T](ctx, d, kind, name)
	}
	return directory.Known[T](d, kind, name)
}

// choose finds the cell for a request that may leave this one. The caller is nil if a portable token does not hold here.
func (a *Accounts) choose(ctx context.Context, e Errand, caller *Caller, portable, fresh bool) (*Destination, error) {
	d := a.Cells()
	var claims []directory.Entry[Entry]
	if e.Cell == "" {
		claims = entriesOf[Entry](ctx, d, TenantKind, e.Tenant, fresh)
	} else if cell, known := d.Cell(ctx, e.Cell); known {
		claims = []directory.Entry[Entry]{{Cell: cell}}
	}
	if len(claims) == 0 {
		return nil, nil
	}
	var people []directory.Entry[personEntry]
	if caller != nil && caller.signedOn() {
		people = entriesOf[personEntry](ctx, d, personKind, caller.user.Identity.entryName(), fresh)
	}
	theirs := slices.DeleteFunc(slices.Clone(claims), func(claim directory.Entry[Entry]) bool {
		return !slices.ContainsFunc(people, func(p directory.Entry[personEntry]) bool {
			return p.Cell.ID == claim.Cell.ID && (e.Cell != "" || p.Value.mayEnter(e.Tenant))
		})
	})
	// Operators see every cell and its tenants anyway.
	stranger := len(theirs) == 0 && (caller == nil || !caller.user.Operator)
	switch {
	case len(theirs) > 0:
		claims = theirs
	case !portable:
		return nil, nil
	}
	if slices.ContainsFunc(claims, func(other directory.Entry[Entry]) bool { return other.Value.ID != claims[0].Value.ID }) {
		if stranger {
			return nil, nil
		}
		return nil, repo.Errorf(repo.ErrConflict, "The cells %s and %s each have a tenant %q. An operator must delete one of the two.", claims[0].Cell.Name, claims[1].Cell.Name, e.Tenant)
	}
	return &Destination{Cell: claims[0].Cell, Verified: caller != nil, Stranger: stranger}, nil
}
