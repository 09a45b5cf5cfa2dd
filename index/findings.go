package index

import (
	"sync"

	"github.com/bits-and-blooms/bitset"
	lru "github.com/hashicorp/golang-lru/v2"
)

// keptFindings is how many clauses' findings are kept. Each takes two bits for a content.
const keptFindings = 128

// findings are what reading contents has shown about a clause. With them the
// next page or filter of a search reads nothing twice, and one that ran out of
// time goes on where it stopped.
type findings struct {
	mu         sync.Mutex
	has, lacks bitset.BitSet // by serial
}

// A clauseKey has the clause as it was typed, because its capitals decide which contents are read.
type clauseKey struct {
	typed  string
	prefix bool
}

// A notebook has the findings of the latest clauses. It must be purged before a serial is used again.
type notebook struct {
	*lru.Cache[clauseKey, *findings]
}

func newNotebook() notebook {
	cache, _ := lru.New[clauseKey, *findings](keptFindings) // It fails only for a size below one.
	return notebook{cache}
}

func (n notebook) note(c *clause, serial uint32, has bool) {
	key := clauseKey{c.typed, c.prefix}
	f, ok := n.Get(key)
	if !ok {
		n.ContainsOrAdd(key, new(findings))
		if f, ok = n.Get(key); !ok {
			return
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if has {
		f.has.Set(uint(serial))
	} else {
		f.lacks.Set(uint(serial))
	}
}

// recall adds the findings about a clause to the index's evidence.
func (n notebook) recall(c *clause, e evidence) evidence {
	if f, ok := n.Get(clauseKey{c.typed, c.prefix}); ok {
		f.mu.Lock()
		defer f.mu.Unlock()
		e.is, e.isNot = e.is.Union(&f.has), *f.lacks.Clone()
	}
	return e
}
