package lfs

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	packBytes     = 32 << 20
	flushesAtOnce = 4
	// A writer remembers this many blocks, of this many leads. The largest file has 65,536.
	maxKnown = 1 << 18
	maxLeads = 4
)

// writer adds blocks to a draft, and writes those that its store lacks.
type writer struct {
	*Draft
	known map[uint64]block
	twins *packReader

	pack    *disk.File
	next    block // where the next one goes
	flushes errgroup.Group
}

func newWriter(d *Draft) *writer {
	w := &writer{Draft: d, known: map[uint64]block{}, twins: d.packReader()}
	w.flushes.SetLimit(flushesAtOnce)
	for _, lead := range d.Leads {
		w.follow(lead)
	}
	w.learn(d.Record.Blocks)
	return w
}

func (w *writer) learn(blocks []block) {
	if len(w.known)+len(blocks) > maxKnown {
		clear(w.known)
	}
	for _, b := range blocks {
		w.known[b.Hash] = b
	}
}

// follow learns the blocks of the object that a hint leads to, and reports whether there is one.
func (w *writer) follow(hash uint64) bool {
	blocks := w.shelf.hinted(w.Record.Store, hash)
	w.learn(blocks)
	return len(blocks) > 0
}

// twin returns a stored block with the same bytes. Reading it also keeps a new object from relying on a damaged one.
func (w *writer) twin(data []byte, hash uint64) (block, bool) {
	b, ok := w.known[hash]
	if !ok && seeksHint(len(w.Record.Blocks), hash) && w.follow(hash) {
		w.Leads = append(slices.Clone(w.Leads[max(0, len(w.Leads)+1-maxLeads):]), hash)
		b, ok = w.known[hash]
	}
	if !ok {
		return b, false
	}
	stored, err := w.twins.read(b)
	return b, err == nil && bytes.Equal(stored, data)
}

func (w *writer) add(data []byte) (err error) {
	hash := xxh3.Hash(data)
	b, ok := w.twin(data, hash)
	if !ok {
		if b, err = w.write(data); err != nil {
			return err
		}
		b.Hash = hash
		w.known[hash] = b
	}
	w.Record.Blocks = append(w.Record.Blocks, b)
	return nil
}

func (w *writer) write(data []byte) (b block, err error) {
	if w.pack == nil {
		w.next = block{Pack: w.newPack()}
		if w.pack, err = disk.Create(w.ownPath(w.next.Pack)); err != nil {
			return b, err
		}
	}
	b = block{Pack: w.next.Pack, Offset: w.next.Offset, Length: uint32(len(data))}
	_, err = w.pack.Write(data)
	if w.next.Offset += b.Length; w.next.Offset >= packBytes {
		w.seal()
	}
	return b, err
}

// seal flushes the open pack while the next one fills.
func (w *writer) seal() {
	if w.pack != nil {
		w.flushes.Go(w.pack.Commit)
		w.pack = nil
	}
}

func (w *writer) close() error {
	w.seal()
	w.twins.close()
	return w.flushes.Wait()
}
