package tenant

import (
	"context"

	"github.com/cairnrepo/cairn/repo"
)

// OnBehalfOf returns a user as they are now, for work that they have left
// running. It verifies no credentials, so the name must not come from a request.
func (a *Accounts) OnBehalfOf(ctx context.Context, user string) (*Caller, error) {
	current, _, err := a.records(ctx)
	if err != nil {
		return nil, err
	}
	if u := current.users[user]; u != nil && !u.Disabled {
		return &Caller{accounts: a, records: current, user: u}, nil
	}
	return nil, repo.Errorf(ErrUnauthenticated, "The account of %.80q is disabled. Ask an operator.", user)
}
