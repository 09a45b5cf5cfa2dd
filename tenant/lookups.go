package tenant

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// lookups spare a request the walk over all tenants. Each is made when it is first needed.
type lookups struct {
	once    sync.Once
	names   []string          // sorted
	byID    map[string]string // to names
	deleted []string

	named named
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

// named indexes the tenants by the users and the claims that their records name.
type named struct {
	once            sync.Once
	byUser, byClaim map[string][]string
}

// candidates returns, sorted, the names of the tenants in which a user may have a role. No other gives them one.
func (r *records) candidates(u *userRecord) []string {
	if u.Operator || u.limit != nil && u.limit.operator {
		return r.index().names
	}
	n := &r.lookups.named
	n.once.Do(func() {
		n.byUser, n.byClaim = map[string][]string{}, map[string][]string{}
		for name, t := range r.tenants {
			n.add(name, t)
		}
	})
	names := slices.Clone(n.byUser[u.Name])
	for _, claim := range u.ClaimGroups {
		names = append(names, n.byClaim[claim]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (n *named) add(tenant string, t *tenantRecord) {
	user := func(name string) { n.byUser[name] = append(n.byUser[name], tenant) }
	for name := range t.Members {
		user(name)
	}
	access := t.access()
	for name := range access.groupsOfUser {
		user(name)
	}
	for h := range access.holders {
		if name, ok := strings.CutPrefix(string(h), string(userHolder(""))); ok {
			user(name)
		}
	}
	for claim := range access.groupsOfClaim {
		n.byClaim[claim] = append(n.byClaim[claim], tenant)
	}
}
