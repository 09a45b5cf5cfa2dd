package tenant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/tenant/directory"
)

// The kinds of the directory's entries that come from the accounts.
const (
	TenantKind = "tenant"
	personKind = "user"
)

// maxListed keeps a user's entry well within the size of a message.
const maxListed = 2000

// Entry says that a cell has a tenant, under the tenant's name.
type Entry struct {
	ID    string `json:"id"`
	State State  `json:"state"`
}

// personEntry says what an identity may enter in a cell. Local users have none, since they exist in their own cell alone.
type personEntry struct {
	Operator bool         `json:"operator"`
	Tenants  []membership `json:"tenants"`
	// More means that Tenants is cut short.
	More bool `json:"more"`
}

type membership struct {
	Name string `json:"name"`
	Entry
	Role Role `json:"role"`
}

func (p personEntry) mayEnter(tenant string) bool {
	return p.Operator || p.More || slices.ContainsFunc(p.Tenants, func(m membership) bool { return m.Name == tenant })
}

// entryName keeps subjects, which may be e-mail addresses, out of NATS.
func (id Identity) entryName() string {
	sum := sha256.Sum256([]byte(id.key()))
	return hex.EncodeToString(sum[:16])
}

// Kinds are the accounts' entries in the directory.
func (a *Accounts) Kinds() []directory.Kind {
	kind := func(name string, derive func(*records) map[string][]byte) directory.Kind {
		return directory.Kind{
			Name: name,
			Version: func(ctx context.Context) (string, error) {
				current, _, err := a.records(ctx)
				if err != nil {
					return "", err
				}
				return current.commit.String(), nil
			},
			Entries: func(context.Context) (map[string][]byte, error) { return derive(a.latest.Load()), nil },
		}
	}
	return append([]directory.Kind{kind(TenantKind, tenantEntries()), kind(personKind, (*records).personEntries)}, a.styleKinds()...)
}

// here reports whether a record is that of a tenant of the cell that keeps it.
func (t *tenantRecord) here() bool { return t != nil && t.Policy.Cell == "" }

func (t *tenantRecord) entry() Entry { return Entry{t.ID, t.Policy.State} }

// tenantEntries returns a function, for one caller at a time, that encodes only the records that are new to it.
// A deleted tenant has an entry too, as it keeps its name.
func tenantEntries() func(*records) map[string][]byte {
	var last map[string]*tenantRecord
	var encoded map[string][]byte
	return func(r *records) map[string][]byte {
		entries := make(map[string][]byte, len(r.tenants))
		for name, t := range r.tenants {
			if t.here() && last[name] == t {
				entries[name] = encoded[name]
			} else if t.here() {
				entries[name], _ = json.Marshal(t.entry()) // strings always encode
			}
		}
		last, encoded = r.tenants, entries
		return entries
	}
}

func (r *records) personEntries() map[string][]byte {
	people, byClaim := map[string]*personEntry{}, map[string][]string{}
	for name, u := range r.users {
		if u.Identity != (Identity{}) && !u.Disabled {
			people[name] = &personEntry{Operator: u.Operator, Tenants: []membership{}}
			for _, claim := range u.ClaimGroups {
				byClaim[claim] = append(byClaim[claim], name)
			}
		}
	}
	entries := map[string][]byte{}
	if len(people) == 0 {
		return entries
	}
	for _, t := range r.tenants {
		if !t.here() || t.Policy.deleted() {
			continue
		}
		users := t.namedUsers()
		for claim := range t.access().groupsOfClaim {
			users = append(users, byClaim[claim]...)
		}
		for _, name := range asSet(users) {
			if p := people[name]; p != nil && !p.Operator {
				if role := t.roleOf(r.users[name], ""); role != "" {
					p.Tenants = append(p.Tenants, membership{t.Name, t.entry(), role})
				}
			}
		}
	}
	for name, p := range people {
		if p.Operator || len(p.Tenants) > 0 {
			slices.SortFunc(p.Tenants, func(a, b membership) int { return cmp.Compare(a.Name, b.Name) })
			p.Tenants, p.More = p.Tenants[:min(len(p.Tenants), maxListed)], len(p.Tenants) > maxListed
			entries[r.users[name].Identity.entryName()], _ = json.Marshal(p) // strings and flags always encode
		}
	}
	return entries
}

// namedUsers lists, in no order and with repeats, those whom a tenant's members, groups or roles name.
func (t *tenantRecord) namedUsers() []string {
	users := slices.AppendSeq(slices.Collect(maps.Keys(t.Members)), maps.Keys(t.access().groupsOfUser))
	for h := range t.access().holders {
		if user := h.with("").User; user != "" {
			users = append(users, user)
		}
	}
	return users
}
