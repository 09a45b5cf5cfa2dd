package tenant

import (
	"cmp"
	"context"
	"strconv"

	"github.com/cairnrepo/cairn/repo"
)

const clusterFolder, maintenanceName = "cluster/", "maintenance"

// Maintenance is the cluster's mode.
type Maintenance struct {
	ReadOnly bool `json:"read_only"`
}

// Maintenance returns the cluster's mode.
func (c *Caller) Maintenance() Maintenance { return c.records.maintenance() }

func (r *records) maintenance() (m Maintenance) {
	if record := r.cluster[maintenanceName]; record != nil {
		m = *record
	}
	return m
}

// MayChange fails while the cluster is read-only, or if the caller's token is.
func (c *Caller) MayChange() error { return cmp.Or(c.mustWrite(), c.records.mayChange()) }

// MayChangeIn is MayChange for a tenant that the caller has entered, which can also be read-only by itself.
func (c *Caller) MayChangeIn(tenant string) error {
	entered := Tenant{Name: tenant}
	if t := c.records.tenants[tenant]; t != nil {
		entered.Policy = t.Policy
	}
	return cmp.Or(c.MayChange(), entered.MayChange())
}

func (r *records) mayChange() error {
	if r.maintenance().ReadOnly {
		return repo.Errorf(ErrReadOnly, "Cairn is read-only for maintenance, and nothing was changed. Keep your work and try again later.")
	}
	return nil
}

// SetMaintenance sets the mode for every node, for an operator.
func (c *Caller) SetMaintenance(ctx context.Context, m Maintenance) error {
	return c.change(ctx, "Set read-only to "+strconv.FormatBool(m.ReadOnly), (*Caller).MustOperate, func(e *edit) error {
		e.put(clusterFolder, maintenanceName, m, e.cluster[maintenanceName] != nil)
		return nil
	})
}
