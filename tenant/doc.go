// Package tenant knows who is calling and what they may do.
//
// A User signs in with a password or a token. A Tenant owns repositories, and
// its members have a Role in it. An operator is admin of every tenant.
//
// All of it lives in the control repository, so its history is the audit trail
// and a change holds on every node from the next request on. Secrets are stored
// only as hashes. Browser sessions change too often for that, and are files.
package tenant

import (
	"errors"

	"github.com/cairnrepo/cairn/repo"
)

// The kinds of failure beside those of package repo.
var (
	ErrUnauthenticated = errors.New("no valid credentials")
	ErrForbidden       = repo.ErrForbidden
	ErrReadOnly        = errors.New("read-only for maintenance")
	ErrThrottled       = errors.New("too many failed sign-ins")
)
