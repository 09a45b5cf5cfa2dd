package repo

import (
	"hash/maphash"
	"sync"

	"github.com/cairnrepo/cairn/repo/object"
)

// Most commits leave a folder alone. Each walk notes which entries they changed in the
// folders above its own, so that walks for the folders beside it pass them without a read.
const (
	maxFootprints = 1 << 18
	maxSkipped    = 1024 // in one step, after which a walk sees whether it is to stop
)

type footprintKey struct {
	repo   *Repo
	commit ObjectID
	folder uint64 // a hash of its path
}

// footprint is what a commit with one parent did in a folder. That of any other commit has all bits set.
type footprint struct {
	parent  ObjectID
	changed uint64 // a Bloom filter of names
}

var (
	footprintSeed = maphash.MakeSeed()
	footprintsMu  sync.Mutex
	footprints    = map[footprintKey]footprint{}
)

func nameBits(name string) uint64 {
	hash := maphash.String(footprintSeed, object.Fold(name))
	return 1<<(hash%64) | 1<<(hash>>6%64)
}

// skipper passes the commits that do not change a folder.
type skipper struct {
	repo   *Repo
	folder []string
	above  []uint64 // the hash of each folder above it, from the top down
	bits   []uint64 // of the name that leads on from there
}

func newSkipper(r *Repo, folder []string) skipper {
	s := skipper{repo: r, folder: folder}
	var above uint64
	for _, name := range folder {
		s.above, s.bits = append(s.above, above), append(s.bits, nameBits(name))
		above = maphash.Comparable(footprintSeed, [2]uint64{above, maphash.String(footprintSeed, name)})
	}
	return s
}

// skip goes back from a commit to one that may change the folder, or that stop accepts.
func (s skipper) skip(at ObjectID, stop func(ObjectID) bool) (ObjectID, error) {
	for range maxSkipped {
		parent, err := s.pass(at)
		if err != nil || parent.IsZero() {
			return at, err
		}
		if at = parent; stop(at) {
			break
		}
	}
	return at, nil
}

// pass returns a commit's parent if the two surely have the same folder, or else zero.
func (s skipper) pass(commit ObjectID) (ObjectID, error) {
	for depth, bits := range s.bits {
		key := footprintKey{s.repo, commit, s.above[depth]}
		footprintsMu.Lock()
		f, known := footprints[key]
		footprintsMu.Unlock()
		if !known {
			var err error
			if f, err = s.repo.footprint(commit, s.folder[:depth]); err != nil {
				return ObjectID{}, err
			}
			footprintsMu.Lock()
			if len(footprints) >= maxFootprints {
				clear(footprints)
			}
			footprints[key] = f
			footprintsMu.Unlock()
		}
		if f.changed&bits != bits {
			return f.parent, nil
		}
	}
	return ObjectID{}, nil
}

func (r *Repo) footprint(id ObjectID, folder []string) (footprint, error) {
	all := footprint{changed: ^uint64(0)}
	commit, err := r.objects.Commit(id)
	if err != nil {
		return all, err
	}
	parents, err := r.parents(commit)
	if err != nil || len(parents) != 1 {
		return all, err
	}
	var trees [2]*object.Tree
	for i, at := range []ObjectID{parents[0].ID, id} {
		e, _, err := descend(r.objects, at, folder)
		if err == nil && e.IsDir() {
			trees[i], err = r.objects.Tree(e.ID)
		}
		if trees[i] == nil {
			return all, err
		}
	}
	f := footprint{parent: parents[0].ID}
	err = trees[0].Changes(trees[1], func(was, is object.Entry) error {
		for _, e := range []object.Entry{was, is} {
			if e.Exists() {
				f.changed |= nameBits(e.Name)
			}
		}
		return nil
	})
	return f, err
}
