package tenant

import (
	"context"
	"errors"

	"github.com/cairnrepo/cairn/repo"
)

// LostAccess reports whether a check failed because its user is no longer let in, and not because it could not be made.
func LostAccess(err error) bool {
	return errors.Is(err, repo.ErrForbidden) || errors.Is(err, repo.ErrNotFound) || errors.Is(err, ErrUnauthenticated) ||
		errors.Is(err, ErrSuspended) || errors.Is(err, ErrWrongCell)
}

// StillMay repeats the checks of a change in a tenant, for work that outlasts its request and its session.
func (c *Caller) StillMay(ctx context.Context, tenant string, role Role) error {
	current, _, err := c.accounts.records(ctx)
	if err != nil {
		return err
	}
	now := c.in(current)
	if now == nil {
		return repo.Errorf(ErrForbidden, "The account of %s is disabled. Ask an operator.", c.user.Name)
	}
	if _, err := now.Enter(ctx, tenant, role); err != nil {
		return err
	}
	return now.MayChangeIn(tenant)
}
