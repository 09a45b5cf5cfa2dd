package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
)

// EraseBlocks calls remove, which deletes a tenant's repositories for good, and then deletes their packs and
// those of the tenant's own domain, unless another repository needs them. It can be repeated after a failure;
// the tenant's packs in a shared domain are then left to the next collection.
func (d *Directory) EraseBlocks(ctx context.Context, tenant, tenantID string, remove func() error) error {
	residents, err := d.census(ctx, tenant)
	if err != nil {
		return err
	}
	own, private := lfs.Marks{}, d.domainOf(tenant, Terms{TenantID: tenantID})
	for _, r := range residents {
		_, _ = d.markResident(ctx, own, r) // a damaged record must not keep a tenant from going
	}
	if err := remove(); err != nil {
		return err
	}
	if err := cmp.Or(d.discardUploads(tenant), d.forgetDamage(ctx, tenant)); err != nil {
		return err
	}
	stores, domains := d.stores(), append(slices.DeleteFunc(own.Stores(), func(name string) bool { return name == private }), private)
	others := func(p lfs.Pack) bool { return p.Store != private && !own.Has(p) }
	packs, err := stores.Stored(ctx, domains...)
	if err == nil {
		packs, err = d.unmarked(ctx, slices.DeleteFunc(packs, others))
	}
	if err == nil {
		err = stores.Quarantine(ctx, packs, newID())
	}
	if err == nil {
		packs, err = stores.Quarantined(ctx, domains...)
	}
	if err == nil {
		_, _, err = d.deleteUnmarked(ctx, slices.DeleteFunc(packs, others))
	}
	if err != nil {
		return err
	}
	return stores.Prune(ctx, private)
}

// discardUploads ends a tenant's unfinished uploads, which would keep packs marked.
func (d *Directory) discardUploads(tenant string) error {
	uploads, err := d.unfinishedUploads()
	for _, u := range uploads {
		if strings.HasPrefix(u.ID, uploadTag(tenant)) {
			err = cmp.Or(err, u.Discard())
		}
	}
	return err
}

// forgetDamage takes the names of a tenant's files out of the scrub's findings.
func (d *Directory) forgetDamage(ctx context.Context, tenant string) error {
	return d.Transact(ctx, NoTenant, func(tx *Tx) error {
		tx.dropDamage(func(found Damage) bool { return found.Tenant == tenant })
		return nil
	})
}
