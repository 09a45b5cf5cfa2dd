package object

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

// offset returns where the pack has an object, or zero.
func (o *overlay) offset(id ID) (int64, error) {
	x, err := o.pack.loadIndex()
	if err != nil {
		return 0, err
	}
	return x.find(id)
}

func (o *overlay) find(id ID, with finder) error {
	switch at, err := o.offset(id); {
	case err != nil:
		return err
	case at == 0:
		return o.under.find(id, with)
	default:
		return with.packed(o.pack, at)
	}
}

// For returns the store to read an object from: for one that an overlay's pack
// lacks, the repository's own, whose cache may have it.
func (s *Store) For(id ID) *Store {
	if s.overlay != nil {
		if at, err := s.overlay.offset(id); at == 0 && err == nil {
			return s.overlay.under
		}
	}
	return s
}

// ReadThrough makes the batch read from an overlay of its store.
func (b *Batch) ReadThrough(over *Store) { b.store = over }
