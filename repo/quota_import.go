package repo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

// mayImport refuses a pack for which the tenant has no room, before its large files are copied.
func (r *Repo) mayImport(ctx context.Context, q *quarantine, listed []wire.Ref) error {
	if !r.terms().limited() {
		return nil
	}
	var tips []ObjectID
	for _, ref := range listed {
		tips = append(tips, ref.ID)
	}
	store := q.study(ctx, r, nil).store
	defer store.Close()
	b, err := r.weigh(ctx, store, tips, nil, false)
	if errors.Is(err, object.ErrMissing) {
		return errIncomplete()
	} else if err != nil {
		return err
	}
	return r.mayTakeAll(b)
}

// mayImportLarge refuses the next objects of an import, once they and those before them are sure not to fit.
func (r *Repo) mayImportLarge(cost *int64, next []lfs.Pointer, found map[lfs.OID]opener) error {
	var b bill
	for _, p := range next {
		if found[p.OID] != nil {
			b.add(largeContent(p))
		}
	}
	if err := b.checkFiles(r.terms()); err != nil {
		return err
	}
	before := *cost
	var now atomic.Int64
	err := r.forecast(b.bytes, func(ctx context.Context, s reckoning, ceiling int64) (int64, error) {
		more, err := b.cost(ctx, s, ceiling-before)
		return now.Add(before + more), err
	})
	*cost = max(before, now.Load())
	return err
}

// placeImport moves a repository that was built in scratch to its home, if its tenant has room.
// It has no journal yet, so the tenant's ledger pays.
func (d *Directory) placeImport(ctx context.Context, scratch string, name Name) error {
	terms, err := d.Terms(ctx, name.Tenant)
	if err != nil {
		return err
	} else if !terms.limited() {
		return d.place(scratch, name.home())
	}
	r := d.unplaced(name, scratch)
	defer r.objects.Close()
	tips, err := refs.Folder(scratch).Packed()
	if err != nil {
		return err
	}
	b, err := r.weigh(ctx, r.objects, slices.Collect(maps.Values(tips)), nil, false)
	large, listErr := r.shelf().Kept(ctx)
	for _, k := range large {
		p, readErr := r.shelf().Pointer(k)
		b.add(largeContent(p))
		err = errors.Join(err, readErr)
	}
	if err = cmp.Or(err, listErr, b.checkFiles(terms)); err != nil {
		return err
	}
	ledger, err := d.Ledger(ctx, name.Tenant)
	if err != nil {
		return err
	}
	return ledger.repo.submit(ctx, arrivalOf(b, func() error { return ledger.repo.placeFenced(scratch, name.home()) }))
}

// unplaced returns a handle on a repository in the making, which takes no turns.
func (d *Directory) unplaced(name Name, path string) *Repo {
	return &Repo{dir: d, name: name, path: path, objects: object.NewStore(filepath.Join(path, "objects"), d.cache)}
}
