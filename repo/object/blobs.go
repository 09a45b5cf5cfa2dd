package object

import (
	"iter"
	"slices"
)

// BlobsSince yields the blobs that the batch has beyond its first n objects.
func (b *Batch) BlobsSince(n int) iter.Seq2[ID, []byte] {
	return func(yield func(ID, []byte) bool) {
		for _, o := range b.objects[n:] {
			if o.kind == BlobKind && !yield(o.id, o.data) {
				return
			}
		}
	}
}

// DropBlobsSince forgets those of them that are not needed.
func (b *Batch) DropBlobsSince(n int, needed map[ID]bool) {
	later := slices.Clone(b.objects[n:])
	b.Truncate(n)
	for _, o := range later {
		if o.kind != BlobKind || needed[o.id] {
			b.add(o)
		}
	}
}

// OverlaidBlobs visits the blobs in an overlay's pack.
func (s *Store) OverlaidBlobs(visit func(id ID, size int64) error) error {
	if s.overlay == nil {
		return nil
	}
	p := s.overlay.pack
	x, err := p.loadIndex()
	if err != nil {
		return err
	}
	rows, err := x.rows()
	for _, row := range rows {
		e, err := p.entryAt(row.offset)
		if err != nil {
			return err
		}
		chain, err := p.chain(e)
		if err == nil && chain[0].kind == BlobKind {
			var size int64
			if size, err = p.size(row.offset); err == nil {
				err = visit(row.id, size)
			}
		}
		if err != nil {
			return err
		}
	}
	return err
}
