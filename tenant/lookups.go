package tenant

import (
	"maps"
	"slices"
	"sync"
)

// lookups spare a request the walk over all tenants. Each is made when it is first needed.
type lookups struct {
	once    sync.Once
	names   []string          // sorted
	byID    map[string]string // to names
	deleted []string
}

func (r *records) index() *lookups {
	l := &r.lookups
	l.once.Do(func() {
		l.names, l.byID = slices.Sorted(maps.Keys(r.tenants)), make(map[string]string, len(r.tenants))
		for _, name := range l.names {
			t := r.tenants[name]
			if l.byID[t.ID] = name; t.Policy.deleted() {
				l.deleted = append(l.deleted, name)
			}
		}
	})
	return l
}
