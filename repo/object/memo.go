package object

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// Together these bound the memos to a few MiB.
const memoSlots, maxMemoPath = 8192, 200

// memos has what was last found at some paths. A path has one slot, so what it leads to in a
// later commit takes the place of the old answer, and finding one takes no lock.
type memos struct {
	seed  maphash.Seed
	slots [memoSlots]atomic.Pointer[memo]
}

type memo struct {
	owner  uint64
	commit ID
	path   string
	value  any
}

func (m *memos) clear() {
	for i := range m.slots {
		m.slots[i].Store(nil)
	}
}

// AtPath returns what find makes of a path in a commit, which must depend on nothing else. It may return what an
// earlier call did, so that must be small and never be changed. Find gets a copy of the path that it may keep.
func AtPath[T any](s *Store, commit ID, path string, find func(path string) (*T, error)) (*T, error) {
	if len(path) > maxMemoPath {
		return find(path)
	}
	m := &s.cache.memos
	slot := &m.slots[(maphash.String(m.seed, path)+s.owner)%memoSlots]
	if last := slot.Load(); last != nil && last.owner == s.owner && last.commit == commit && last.path == path {
		if value, ok := last.value.(*T); ok {
			return value, nil
		}
	}
	path = strings.Clone(path) // it may be part of a long request
	value, err := find(path)
	if err == nil {
		slot.Store(&memo{s.owner, commit, path, value})
	}
	return value, err
}
