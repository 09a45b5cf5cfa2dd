package index

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/bits-and-blooms/bitset"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

type contentKey struct {
	blob   repo.ObjectID
	format extract.Format
}

// A content is a blob as one format reads it. The store has one document for
// it, however many paths and branches of its repository hold it.
type content struct {
	contentKey
	serial  uint32
	indexed atomic.Bool
	job     atomic.Pointer[job]                   // the last that was to index it, until one has
	summary atomic.Pointer[weak.Pointer[summary]] // as last loaded, until the collector runs
	unused  time.Duration                         // the uptime since which no tree has had it, or zero; guarded by its shelf
}

// documentID is all that the store knows of a content, besides its terms.
func (c *content) documentID(repoID string) string {
	id := binary.BigEndian.AppendUint32(nil, c.serial)
	return string(append(append(id, byte(c.format)), c.blob[:]...)) + repoID
}

func serialIn(documentID []byte) uint32 { return binary.BigEndian.Uint32(documentID) }

func parseDocumentID(id []byte) (repoID string, c *content) {
	c = &content{serial: serialIn(id)}
	c.format = extract.Format(id[4])
	c.indexed.Store(true)
	return string(id[5+copy(c.blob[:], id[5:]):]), c
}

// serials numbers a store's contents densely, so that a search can keep sets
// of them as bits. Zero stands for none.
type serials struct {
	mu     sync.Mutex
	taken  bitset.BitSet
	lowest uint // no serial up to this one is free
}

func (s *serials) take() uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	next, ok := s.taken.NextClear(s.lowest + 1)
	if !ok {
		next = max(s.taken.Len(), 1)
	}
	s.taken.Set(next)
	s.lowest = next
	return uint32(next)
}

func (s *serials) mark(serial uint32, taken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken.SetTo(uint(serial), taken)
	s.lowest = min(s.lowest, uint(serial)-1)
}

// limit is above every serial so far.
func (s *serials) limit() uint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(s.taken.Len(), 1)
}
