package object

import (
	"bytes"
)

// A delta's chain is cut at this length, which bounds the cost of reading it.
const maxDeltaDepth = 50

// Source gives trees and commits: a Store, or a Batch on top of one.
type Source interface {
	Tree(id ID) (*Tree, error)
	Commit(id ID) (*Commit, error)
}

// Blob is small content that was hashed and compressed ahead of its save.
type Blob struct {
	ID       ID
	Data     []byte
	deflated []byte
}

// NewBlob does the costly part of storing data, so that it need not happen under a lock.
func NewBlob(data []byte) *Blob { return &Blob{Hash(BlobKind, data), data, deflate(data)} }

// Batch collects new objects for one pack. It is not safe to share.
type Batch struct {
	store   *Store
	objects []*pending
	byID    map[ID]*pending
	size    int
	packed  Packed
}

type pending struct {
	id       ID
	kind     Kind
	data     []byte
	deflated []byte
	parsed   any
	replaces ID // the tree that this one is the next version of
	at       int64
	depth    int
}

// NewBatch returns an empty batch that reads through to the store.
func (s *Store) NewBatch() *Batch { return &Batch{store: s, byID: map[ID]*pending{}} }

// Len is the number of objects so far.
func (b *Batch) Len() int { return len(b.objects) }

// Size is the memory that the objects take.
func (b *Batch) Size() int { return b.size }

// Truncate forgets all but the first n objects.
func (b *Batch) Truncate(n int) {
	for _, o := range b.objects[n:] {
		delete(b.byID, o.id)
		b.size -= len(o.data)
	}
	b.objects = b.objects[:n]
}

func (b *Batch) add(o *pending) ID {
	if b.byID[o.id] == nil {
		b.byID[o.id], b.objects = o, append(b.objects, o)
		b.size += len(o.data)
	}
	return o.id
}

// AddBlob adds a blob.
func (b *Batch) AddBlob(blob *Blob) {
	b.add(&pending{id: blob.ID, kind: BlobKind, data: blob.Data, deflated: blob.deflated, parsed: blob.Data})
}

// AddTree adds the tree that takes the place of the tree replaces.
func (b *Batch) AddTree(t *Tree, replaces ID) ID {
	return b.add(&pending{id: Hash(TreeKind, t.data), kind: TreeKind, data: t.data, parsed: t, replaces: replaces})
}

// AddCommit adds a commit and sets its ID.
func (b *Batch) AddCommit(c *Commit) error {
	data, err := c.encode()
	if err == nil {
		c.ID = b.add(&pending{id: Hash(CommitKind, data), kind: CommitKind, data: data, parsed: c})
	}
	return err
}

// Tree returns a tree of the batch or of its store.
func (b *Batch) Tree(id ID) (*Tree, error) {
	if o := b.byID[id]; o != nil && o.kind == TreeKind {
		return o.parsed.(*Tree), nil
	}
	return b.store.Tree(id)
}

// Commit returns a commit of the batch or of its store.
func (b *Batch) Commit(id ID) (*Commit, error) {
	if o := b.byID[id]; o != nil && o.kind == CommitKind {
		return o.parsed.(*Commit), nil
	}
	return b.store.Commit(id)
}

// SmallBlob returns a blob of the batch or of its store, unless it is too large to hold.
func (b *Batch) SmallBlob(id ID) (data []byte, small bool, err error) {
	if o := b.byID[id]; o != nil && o.kind == BlobKind {
		return o.data, len(o.data) <= SmallBlob, nil
	}
	if size, err := b.store.Size(id); err != nil || size > SmallBlob {
		return nil, false, err
	}
	data, err = b.store.Blob(id)
	return data, true, err
}

// Pack returns the batch as a pack, with each tree a delta against its previous version.
func (b *Batch) Pack() ([]byte, Packed, error) {
	out := bytes.NewBuffer(make([]byte, 0, min(b.size+1024, 64<<10)))
	w := newPackWriter(out, len(b.objects))
	for _, o := range b.objects {
		data, body, base := o.data, o.deflated, int64(0)
		if old := b.byID[o.replaces]; old != nil && old.at != 0 && old.depth < maxDeltaDepth && min(len(old.data), len(o.data)) > 0 {
			data, base, o.depth = splice(old.data, o.data), old.at, old.depth+1
		}
		if body == nil { // trees and commits are mostly hashes, and this runs under the lock
			body = store(data)
		}
		o.at = w.begin(o.kind, int64(len(data)), base)
		_, _ = w.Write(body) // finish reports the error
		w.end(o.id, o.at)
	}
	var err error
	b.packed, err = w.finish()
	return out.Bytes(), b.packed, err
}

// Published puts the newest objects in the cache once their pack is in place.
func (b *Batch) Published() {
	b.store.holdIndex(b.packed)
	for _, o := range b.objects {
		if o.kind == TreeKind {
			b.store.cache.outdate(b.store.key(o.replaces))
		}
		b.store.cache.put(b.store.key(o.id), o.parsed, len(o.data)*9/8)
	}
}
