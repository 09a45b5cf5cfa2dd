package tenant

import (
	"context"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Register returns the terms of all tenants as they are now.
func (a *Accounts) Register(ctx context.Context) (repo.Register, error) {
	current, _, err := a.records(ctx)
	return current, err
}

// LatestRegister returns the newest terms that this node has read.
func (a *Accounts) LatestRegister() repo.Register { return a.latest.Load() }

// Terms returns what storage must know of a tenant's policy.
func (r *records) Terms(tenant string) repo.Terms {
	t := r.tenants[tenant]
	if t == nil {
		return repo.Terms{}
	}
	p := &t.Policy
	return repo.Terms{TenantID: t.ID, Domain: p.Domain, MaxRetainedBytes: p.MaxRetainedBytes, MaxFileBytes: p.MaxFileBytes, Revision: p.Revision, Deleted: p.deleted(), Erasing: p.State == Erasing}
}

// TenantNames lists all tenants by name.
func (r *records) TenantNames() []string { return slices.Clone(r.index().names) }
