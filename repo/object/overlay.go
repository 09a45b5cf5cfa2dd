package object

import (
	"fmt"

	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// overlay is a pack outside the repository, and the store that has all else.
type overlay struct {
	pack  *pack
	under *Store
}

// Overlay returns a store that also has the pack of a name in dir, which is not
// part of the repository yet. Nothing of that pack shows in s, not even by way of the cache.
func (s *Store) Overlay(dir, name string) *Store {
	over := NewStore(s.dir, s.cache)
	over.overlay = &overlay{s.newPack(dir, name), s}
	over.packs.Store(&[]*pack{over.overlay.pack})
	return over
}

func (o *overlay) find(id ID, with finder) error {
	x, err := o.pack.loadIndex()
	if err != nil {
		return err
	}
	at, err := x.find(id)
	switch {
	case err != nil:
		return err
	case at == 0:
		return o.under.find(id, with)
	}
	return with.packed(o.pack, at)
}

// ReadThrough makes the batch read from an overlay of its store.
func (b *Batch) ReadThrough(over *Store) { b.store = over }

// Target is what an id leads to in the end: the object itself, unless that is an annotated tag.
type Target struct {
	ID   ID
	Kind Kind
}

// targetOnly is the offset in the cache's key for a Target.
const targetOnly = sizeOnly - 1

// Target follows annotated tags.
func (s *Store) Target(id ID) (Target, error) {
	key := cacheKey{owner: s.owner, offset: targetOnly, id: id}
	if target, ok := s.cache.get(key).(Target); ok {
		return target, nil
	}
	for range maxDeltaDepth {
		// The size comes first, so that naming a huge blob does not load it.
		size, err := s.Size(id)
		kind, data := BlobKind, []byte(nil)
		if err == nil && size <= MaxParsed {
			kind, data, err = s.Read(id)
		}
		if err != nil {
			return Target{}, err
		}
		if kind != TagKind {
			s.cache.put(key, Target{id, kind}, 0)
			return Target{id, kind}, nil
		}
		var tag gitobject.Tag
		if err := tag.Decode(newEncoded(TagKind, id, data)); err != nil {
			return Target{}, asDamage(err, id.String())
		}
		id = tag.Target
	}
	return Target{}, fmt.Errorf("%s is behind too many tags: %w", id, ErrMissing)
}

// MaxParsed is the size of the largest commit, tree or tag that Cairn takes in.
const MaxParsed = 64 << 20
