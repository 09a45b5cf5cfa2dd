package object

import (
	"hash/maphash"
	"math"
	"os"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	openPacks     = 128 // descriptors kept for all repositories together
	entryOverhead = 200 // bytes that the cache spends on an entry beside its value
	outdatedShare = 8   // a storm of saves flushes no more than one part in this many
)

// Cache keeps recently used objects within a memory budget, and recently used
// packs open. All the stores of a node share one.
type Cache struct {
	files  *lru.Cache[*packFile, *os.File]
	owners atomic.Uint64
	spool  atomic.Value // the path of a folder
	memos  memos

	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, cached]
	used    int
	budget  int
	touched bool

	outdated     []outdated // oldest first
	outdatedCost int
}

type outdated struct {
	key  cacheKey
	cost int
}

// cacheKey includes its store or pack, so knowing an id never reveals another
// repository's object.
type cacheKey struct {
	owner  uint64
	offset int64 // of a delta's base in a pack, or one of the following
	id     ID
}

// What is cached about an object, other than the object itself.
const (
	sizeOnly = -1 - iota
	targetOnly
	derivedForm
)

type cached struct {
	value any
	cost  int
}

// NewCache returns a cache that holds about budget bytes.
func NewCache(budget int) *Cache {
	c := &Cache{budget: budget}
	c.memos.seed = maphash.MakeSeed()
	c.reset()
	// The constructors fail only for a size below one.
	c.files, _ = lru.NewWithEvict(openPacks, func(_ *packFile, f *os.File) { _ = f.Close() })
	return c
}

// reset starts a new map, because an emptied one keeps its memory.
func (c *Cache) reset() {
	c.used, c.outdated, c.outdatedCost = 0, nil, 0
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, old cached) { c.used -= old.cost })
}

// Clear frees everything that the cache holds.
func (c *Cache) Clear() {
	c.files.Purge()
	c.memos.clear()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reset()
}

// ClearIfIdle is Clear if nothing has been looked up since the last call. It reports whether it did;
// a cache that holds little is left alone.
func (c *Cache) ClearIfIdle() bool {
	c.mu.Lock()
	idle := !c.touched && c.used > c.budget/16
	c.touched = false
	c.mu.Unlock()
	if idle {
		c.Clear()
	}
	return idle
}

func (c *Cache) get(key cacheKey) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.touched = true
	entry, _ := c.entries.Get(key)
	return entry.value
}

func (c *Cache) put(key cacheKey, value any, size int) {
	if size > c.budget/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, cached{value, size + entryOverhead})
	for c.used += size + entryOverhead; c.used > c.budget; {
		c.entries.RemoveOldest()
	}
}

// outdate marks a tree that a save has replaced. The indexes are about to compare it
// with the new one, so it stays, but only within a share of the budget.
func (c *Cache) outdate(key cacheKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, held := c.entries.Peek(key)
	if !held {
		return
	}
	c.outdated, c.outdatedCost = append(c.outdated, outdated{key, entry.cost}), c.outdatedCost+entry.cost
	for c.outdatedCost > c.budget/outdatedShare {
		c.entries.Remove(c.outdated[0].key)
		c.outdated, c.outdatedCost = c.outdated[1:], c.outdatedCost-c.outdated[0].cost
	}
}
