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
