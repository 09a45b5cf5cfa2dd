package tenant

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Every node holds a tenant's groups and roles in memory. This is some 200,000 names.
const maxAccessBytes = 4 << 20

// accessRecord is the part of a tenant's record that gives roles other than by membership.
type accessRecord struct {
	Groups map[string]groupRecord `json:"groups,omitempty"`
	// Repos has the roles in single repositories, by their ids: they follow a rename, and not a name's reuse.
	Repos map[string]map[holder]Role `json:"repos,omitempty"`

	// These are derived on loading, so that finding a role costs the same however many there are.
	groupsOfUser, groupsOfClaim map[string][]string
	holders                     map[holder]bool
}

type groupRecord struct {
	Role    Role     `json:"role,omitempty"`
	Members []string `json:"members,omitempty"`
	Claims  []string `json:"claims,omitempty"`
}

// holder is who has a role in a repository: user:NAME or group:NAME.
type holder string

func userHolder(name string) holder  { return holder("user:" + name) }
func groupHolder(name string) holder { return holder("group:" + name) }

// UnmarshalJSON also derives the indexes.
func (a *accessRecord) UnmarshalJSON(data []byte) error {
	type plain accessRecord
	if err := json.Unmarshal(data, (*plain)(a)); err != nil {
		return err
	}
	a.groupsOfUser, a.groupsOfClaim, a.holders = map[string][]string{}, map[string][]string{}, map[holder]bool{}
	for name, g := range a.Groups {
		for _, user := range g.Members {
			a.groupsOfUser[user] = append(a.groupsOfUser[user], name)
		}
		for _, claim := range g.Claims {
			a.groupsOfClaim[claim] = append(a.groupsOfClaim[claim], name)
		}
	}
	for _, grants := range a.Repos {
		for h := range grants {
			a.holders[h] = true
		}
	}
	return nil
}

// groupsOf yields the groups that name a user or one of their claims. One may come twice.
func (a *accessRecord) groupsOf(u *userRecord, yield func(group string)) {
	for _, name := range a.groupsOfUser[u.Name] {
		yield(name)
	}
	for _, claim := range u.ClaimGroups {
		for _, name := range a.groupsOfClaim[claim] {
			yield(name)
		}
	}
}

func (a *accessRecord) roleOf(u *userRecord, repoID string) (role Role) {
	grants := a.Repos[repoID]
	count := func(h holder) {
		if a.holders[h] {
			role = role.atLeast(Guest).atLeast(grants[h])
		}
	}
	count(userHolder(u.Name))
	a.groupsOf(u, func(name string) {
		role = role.atLeast(a.Groups[name].Role)
		count(groupHolder(name))
	})
	return role
}

var noAccess = &accessRecord{}

func (t *tenantRecord) access() *accessRecord {
	if t.Access == nil {
		return noAccess
	}
	return t.Access
}

// draft returns a copy without indexes. Its maps may be changed, but their values only replaced.
func (a *accessRecord) draft() *accessRecord {
	next := &accessRecord{Groups: map[string]groupRecord{}, Repos: map[string]map[holder]Role{}}
	maps.Copy(next.Groups, a.Groups)
	maps.Copy(next.Repos, a.Repos)
	return next
}

func (a *accessRecord) size() int {
	data, _ := json.Marshal(a) // strings always encode
	return len(data)
}

// setRole gives a role in a repository, or takes it away if it is empty.
func (a *accessRecord) setRole(repoID string, h holder, role Role) {
	grants := map[holder]Role{}
	maps.Copy(grants, a.Repos[repoID])
	if grants[h] = role; role == "" {
		delete(grants, h)
	}
	if a.Repos[repoID] = grants; len(grants) == 0 {
		delete(a.Repos, repoID)
	}
}

// dropRoles takes away a holder's roles in all repositories, and reports whether there were any.
func (a *accessRecord) dropRoles(h holder) (had bool) {
	for id, grants := range a.Repos {
		if grants[h] != "" {
			a.setRole(id, h, "")
			had = true
		}
	}
	return had
}

// dropUser takes a user out of the tenant's groups and repositories, and reports whether they were in any.
func (t *tenantRecord) dropUser(user string) (had bool) {
	next := t.access().draft()
	for _, name := range t.access().groupsOfUser[user] {
		g := next.Groups[name]
		g.Members = slices.DeleteFunc(slices.Clone(g.Members), func(member string) bool { return member == user })
		next.Groups[name], had = g, true
	}
	if had = next.dropRoles(userHolder(user)) || had; had {
		t.Access = next
	}
	return had
}

// changeAccess edits a tenant's groups and roles.
func (c *Caller) changeAccess(ctx context.Context, tenant, message string, allowed func(now *Caller) error, decide func(*edit, *accessRecord) error) error {
	return c.change(ctx, message+" in "+tenant, allowed, func(e *edit) error {
		t := *e.tenants[tenant]
		old := t.access()
		t.Access = old.draft()
		if err := decide(e, t.Access); err != nil {
			return err
		}
		if size := t.Access.size(); size > maxAccessBytes && size > old.size() {
			return repo.Errorf(repo.ErrTooLarge, "A tenant's groups and repository roles can take %d MiB together. Remove some, or give roles to groups and not to each user.", maxAccessBytes>>20)
		}
		if len(t.Access.Groups)+len(t.Access.Repos) == 0 {
			t.Access = nil
		}
		e.putTenant(&t)
		return nil
	})
}

func administers(tenant string) func(*Caller) error {
	return func(now *Caller) error {
		_, err := now.enter(tenant, Admin)
		return err
	}
}
