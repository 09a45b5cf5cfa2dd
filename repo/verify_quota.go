package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

const (
	fixCount = "Stop the nodes, delete this file and start them again. They count afresh."
	// A count is believed to be wrong once it has differed this often, since a purge may come between the two.
	recountTries = 3
)

// verifyRetained counts each tenant's contents afresh, and compares that with the count that a node would arrive at.
func (d *Directory) verifyRetained(ctx context.Context, report *Report) error {
	tenants, err := d.Tenants()
	report.Retained = map[string]int64{}
	for _, tenant := range tenants {
		var fresh, stored int64
		var failure error
		for range recountTries {
			if fresh, stored, failure = d.countTwice(ctx, tenant); failure == nil && fresh == stored {
				break
			}
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case failure != nil: // what cannot be read has been reported
			continue
		case fresh != stored:
			what := fmt.Sprintf("it leads to %d retained bytes, and the tenant has %d", stored, fresh)
			report.Problems = append(report.Problems, Problem{filepath.Join(stateFolder, quotaFolder, tenant, inventoryFile), what, fixCount})
		}
		report.Retained[tenant] = fresh
	}
	return err
}

func (d *Directory) countTwice(ctx context.Context, tenant string) (fresh, stored int64, _ error) {
	afresh, loaded := d.newInventory(), d.loadInventory(tenant)
	defer afresh.set.Close()
	defer loaded.set.Close()
	homes, err := d.homesOf(tenant)
	if err != nil {
		return 0, 0, err
	}
	var holdings []holding
	for _, home := range homes {
		r, err := d.handle(home)
		if err != nil {
			continue
		}
		defer d.forget(r)
		h, err := r.holdingOnDisk(ctx)
		if holdings = append(holdings, h); err != nil {
			return 0, 0, err
		}
	}
	if err := afresh.update(ctx, holdings); err != nil || len(loaded.Repos) == 0 || loaded.isPartial() || afresh.isPartial() {
		return afresh.set.Total(), afresh.set.Total(), err
	}
	loaded.keepOnly(holdings)
	err = loaded.update(ctx, holdings)
	return afresh.set.Total(), loaded.set.Total(), err
}

// holdingOnDisk goes by the ref files, and not by the journal.
func (r *Repo) holdingOnDisk(ctx context.Context) (holding, error) {
	h := holding{repo: r, id: r.home}
	if _, state, _ := r.liveJournal(); state != nil && r.owns(state) {
		h.id = state.Identity.ID
	}
	listed, listErr := r.refs.All()
	tips, tipsErr := withUnlisted(r.refs, slices.Collect(maps.Values(listed)))
	h.tips = func() ([]ObjectID, error) { return tips, nil }
	var err error
	h.large, err = r.shelf().Kept(ctx)
	return h, errors.Join(listErr, tipsErr, err)
}
