package repo

import "context"

// Terms are what the operator has settled for a tenant, as far as storage must know.
// A ceiling of 0 is none. A folder that is no tenant yet has the zero Terms.
type Terms struct {
	TenantID string
	// Domain names the tenants that it may share large-file blocks with.
	Domain           string
	MaxRetainedBytes int64
	MaxFileBytes     int64
	// Revision grows with each change of the policy.
	Revision uint64
	// Deleted is set from a tenant's deletion until it is restored or its data is gone.
	Deleted bool
	// Erasing is set once it can no longer be restored. Nothing new is made for it.
	Erasing bool
}

// Registrar knows every tenant's Terms. Package tenant has the one that reads the accounts.
type Registrar interface {
	// Register returns the terms of all tenants, as they are now.
	Register(ctx context.Context) (Register, error)
	// LatestRegister returns the newest that this node has read, without asking the directory.
	LatestRegister() Register
}

// Register is the terms of all tenants at one moment.
type Register interface {
	Terms(tenant string) Terms
	// TenantNames are sorted, and include the tenants that are deleted and not yet erased.
	TenantNames() []string
}

type emptyRegister struct{}

func (emptyRegister) Terms(string) Terms    { return Terms{} }
func (emptyRegister) TenantNames() []string { return nil }

// Consult sets the one registrar. Without one, no tenant has terms.
func (d *Directory) Consult(r Registrar) { d.registrar.Store(&r) }

// Register returns the terms of all tenants as they are now, which costs a look at the directory.
func (d *Directory) Register(ctx context.Context) (Register, error) {
	if r := d.registrar.Load(); r != nil {
		return (*r).Register(ctx)
	}
	return emptyRegister{}, nil
}

// Terms returns a tenant's terms as they are now, which costs a look at the directory.
func (d *Directory) Terms(ctx context.Context, tenant string) (Terms, error) {
	if !servable(tenant) { // Cairn's own repositories have none
		return Terms{}, nil
	}
	register, err := d.Register(ctx)
	if err != nil {
		return Terms{}, err
	}
	return register.Terms(tenant), nil
}

// LatestTerms returns a tenant's terms without asking the directory. They are
// no older than the last request that this node has authenticated.
func (d *Directory) LatestTerms(tenant string) Terms {
	if r := d.registrar.Load(); r != nil {
		return (*r).LatestRegister().Terms(tenant)
	}
	return Terms{}
}
