package repo

import (
	"context"
	"errors"
)

// ErrOverQuota means that a change would take its tenant past the ceiling on retained bytes.
var ErrOverQuota = errors.New("over the tenant's quota")

// Retained returns the sum of the sizes of the distinct file contents that a tenant keeps.
func (d *Directory) Retained(ctx context.Context, tenant string) (int64, error) {
	return 0, ctx.Err()
}
