// Package lineage lets a walk through history pass the commits that left its paths alone.
//
// An Index knows, for runs of commits along first parents, which paths each one
// changed. It lives on a node's local disk, and may be lost or lag behind: a
// walk gets the same answers without it, only later.
package lineage

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/object"
)

const (
	// Stretch is the least number of commits that are worth a run.
	Stretch = 32
	// A run is made, and two are joined, in memory. This bounds both.
	maxRunBytes = 8 << 20
	// Past this, the shortest runs go. They are those of side branches.
	maxRuns = 128
)

// History is what an Index is made from.
type History interface {
	// Parent returns a commit's first parent, or zero.
	Parent(commit object.ID) (object.ID, error)
	// Changes visits each file and folder that differs between two commits.
	Changes(from, to object.ID, visit func(path string)) error
}

// Index is that of one repository. Any number may read it while one extends it.
type Index struct {
	folder string
	runs   atomic.Pointer[[]*run] // the longest first
}

// Open returns the index that is kept in a folder or, without one, only in memory.
func Open(folder string) *Index {
	ix := &Index{folder: folder}
	runs := load(folder)
	ix.runs.Store(&runs)
	return ix
}

func (ix *Index) find(commit object.ID) (*run, int) {
	for _, r := range *ix.runs.Load() {
		if position, found := r.find(commit); found {
			return r, position
		}
	}
	return nil, 0
}

// Gap returns the first commit, from a given one back, at which a Stretch
// begins that the index lacks. It is zero if there is none.
func (ix *Index) Gap(h History, commit object.ID) (_ object.ID, err error) {
	for start, lacking := commit, 0; !commit.IsZero(); {
		if r, _ := ix.find(commit); r != nil {
			commit, start, lacking = r.base(), r.base(), 0
		} else if lacking++; lacking > Stretch {
			return start, nil
		} else if commit, err = h.Parent(commit); err != nil {
			break
		}
	}
	return object.ID{}, err
}

// Extend fills the gaps from a commit back to the first. The newest are done first, and serve at once.
func (ix *Index) Extend(ctx context.Context, h History, commit object.ID) (err error) {
	for {
		if commit, err = ix.Gap(h, commit); err != nil || commit.IsZero() {
			return err
		}
		r, err := ix.read(ctx, h, commit)
		if err != nil {
			return err
		}
		if err := ix.add(r); err != nil {
			return err
		}
		commit = r.base()
	}
}

// read makes a run that reaches back to another run, to the first commit, or as far as its size allows.
func (ix *Index) read(ctx context.Context, h History, commit object.ID) (*run, error) {
	ids, changes := []object.ID{commit}, []uint64{}
	for len(ids)*(idSize+4)+8*len(changes) < maxRunBytes && ctx.Err() == nil {
		parent, err := h.Parent(commit)
		if err != nil {
			return nil, err
		}
		if covering, _ := ix.find(commit); covering != nil || parent.IsZero() {
			break
		}
		err = h.Changes(parent, commit, func(path string) { changes = append(changes, change(hashOf(path), len(ids)-1)) })
		if err != nil {
			return nil, err
		}
		ids, commit = append(ids, parent), parent
	}
	return newRun(ids, changes), ctx.Err()
}

// add joins a run with those of like size that it rests on, so that a line of n commits has about log n runs.
func (ix *Index) add(r *run) (err error) {
	runs, replaced := slices.Clone(*ix.runs.Load()), []*run{}
	for {
		at := slices.IndexFunc(runs, func(older *run) bool {
			return older.id(0) == r.base() && len(older.data) < 2*len(r.data) && len(older.data)+len(r.data) <= maxRunBytes
		})
		if at < 0 {
			break
		}
		r, replaced = join(r, runs[at]), append(replaced, runs[at])
		runs = slices.Delete(runs, at, at+1)
	}
	if ix.folder != "" {
		if r, err = store(ix.folder, r); err != nil {
			return err
		}
	}
	if len(runs) >= maxRuns {
		runs, replaced = runs[:maxRuns-1], append(replaced, runs[maxRuns-1:]...)
	}
	runs = append(runs, r)
	slices.SortFunc(runs, longestFirst)
	ix.runs.Store(&runs)
	for _, old := range replaced {
		old.remove()
	}
	return nil
}
