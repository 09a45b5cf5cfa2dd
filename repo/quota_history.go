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
	"github.com/cairnrepo/cairn/repo/tally"
	"github.com/cairnrepo/cairn/repo/wire"
)

// weigh returns the contents that tips bring beyond known commits, from a history with a pack from outside.
// It refuses files in that pack which are too large, or which the tips do not lead to and so nobody would count.
func (r *Repo) weigh(ctx context.Context, store *object.Store, tips, known []ObjectID, allowStray bool) (b bill, err error) {
	w, err := newContentWalk(ctx, store, b.add)
	if err = errors.Join(err, w.history(tips, known)); err != nil {
		return b, err
	}
	terms := r.terms()
	return b, store.OverlaidBlobs(func(id ObjectID, size int64) error {
		refusal := terms.checkFile(size)
		if refusal == nil && !allowStray && terms.MaxRetainedBytes > 0 && size > maxPlainPointer && !b.contents[tally.Content{Size: size, ID: id}] {
			refusal = Errorf(ErrInvalid, "The history has content (%s) that none of its branches and tags leads to. Nothing was saved; send it with stock git.", id)
		}
		if refusal == nil {
			return nil
		}
		if _, err := r.objects.Size(id); !errors.Is(err, object.ErrMissing) { // git sends some again
			return err
		}
		return refusal
	})
}

// weigh finds what the push brings, if the tenant has ceilings.
func (p *Push) weigh(ctx context.Context, s *Snapshot) error {
	if p.bill != nil || !p.repo.terms().limited() {
		return nil
	}
	var tips []ObjectID
	var stray bool // the pack is not published then; see afford
	for _, m := range p.moves {
		if m.refused == nil && !m.New.IsZero() {
			tips = append(tips, m.New)
		}
		stray = stray || m.refused != nil && p.brings(m)
	}
	b, err := p.repo.weigh(ctx, p.study.store, tips, s.knownCommits(true), stray)
	p.bill = &b
	return err
}

// brings reports whether the new tip of a move is in the pack.
func (p *Push) brings(m *refMove) bool {
	return p.pack.objects > 0 && p.study.store.For(m.New) == p.study.store
}

// afford returns the accepted moves, unless the pack would also store the history of a refused one.
func (p *Push) afford(t *turn, accepted []*refMove) ([]*refMove, error) {
	terms := p.repo.terms()
	if len(accepted) == 0 {
		return nil, nil
	} else if err := p.refusePurged(t); err != nil || !terms.limited() {
		return accepted, err
	} else if p.bill == nil {
		return nil, errUnexamined
	}
	at := slices.IndexFunc(p.moves, func(m *refMove) bool { return m.outcome != nil && p.brings(m) })
	if at < 0 || terms.MaxRetainedBytes == 0 {
		return accepted, t.pay(*p.bill)
	}
	for _, m := range accepted {
		m.outcome = Errorf(ErrConflict, "%s was refused, and under a quota a push's history is kept whole or not at all. Push again without it.", p.moves[at].Name)
	}
	return nil, nil
}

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
