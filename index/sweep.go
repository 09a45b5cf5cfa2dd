package index

import (
	"maps"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"
	bleveapi "github.com/blevesearch/bleve_index_api"
)

// sweep forgets the refs that nobody searches, the repositories that are not
// present, and the contents that no tree has had for a while. That while is
// longer than any search, so none loses a document of the tree that it is reading.
func (ix *indexer) sweep(present map[string]bool) {
	for _, s := range ix.allShelves() {
		gone := !present[s.id] && ix.lapsed(s.used.Load())
		if due := s.dirty.Load(); (gone || due != 0 && ix.lapsed(due)) && s.turn.enter(ix.ctx) == nil {
			s.sweep(gone)
			s.turn.leave()
		}
	}
}

func (ix *indexer) allShelves() []*shelf {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return slices.Collect(maps.Values(ix.shelves))
}

func (ix *indexer) lapsed(since int64) bool { return uptime()-time.Duration(since) > ix.timing.grace }

func (s *shelf) sweep(gone bool) {
	ix, now := s.ix, uptime()
	if gone {
		s.main = nil
		s.files.Store(0)
	}
	maps.DeleteFunc(s.refs, func(_ string, r *ref) bool { return gone || r != s.main && now-r.used > ix.timing.keepRef })
	var used bitset.BitSet
	for _, r := range s.refs {
		r.tree.files.Scan(func(_ string, f file) bool {
			used.Set(uint(f.serial))
			return true
		})
	}
	if s.dirty.Store(0); len(s.refs) > 1 {
		s.dirty.Store(int64(now))
	}
	var dropped []*content
	for _, c := range s.contents {
		switch j := c.job.Load(); {
		case used.Test(uint(c.serial)):
			c.unused = 0
		case c.unused == 0 || j != nil && !j.over():
			c.unused = now
			fallthrough
		case !ix.lapsed(int64(c.unused)):
			s.dirty.Store(int64(now))
		default:
			dropped = append(dropped, c)
		}
	}
	s.drop(dropped)

	ix.mu.Lock()
	defer ix.mu.Unlock()
	if gone && len(s.contents) == 0 && ix.lapsed(s.used.Load()) {
		delete(ix.shelves, s.id)
	}
}

func (s *shelf) drop(contents []*content) {
	if len(contents) == 0 {
		return
	}
	batch := bleveapi.NewBatch()
	for _, c := range contents {
		batch.Delete(c.documentID(s.id))
	}
	if _, err := s.ix.store.write(batch); err != nil {
		return // The store keeps its own failures.
	}
	s.ix.notebook.Purge()
	for _, c := range contents {
		if c.job.Load() != nil {
			s.ix.unreadable.Add(-1)
		}
		delete(s.contents, c.contentKey)
		s.ix.serials.mark(c.serial, false)
	}
}
