package tenant

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/cairnrepo/cairn/repo"
)

const maxClaimBytes = 512

// Group is a set of users that a tenant gives roles to. It means nothing in any other tenant.
type Group struct {
	Name string `json:"name"`
	// Role is what it gives in the whole tenant, if anything.
	Role    Role     `json:"role,omitempty"`
	Members []string `json:"members"`
	// Claims are groups at the identity provider. Their users belong to it too.
	Claims []string `json:"claims"`
}

// GroupPatch is a change of a group. What is nil stays.
type GroupPatch struct {
	Role    *Role     `json:"role"`
	Members *[]string `json:"members"`
	Claims  *[]string `json:"claims"`
}

func (g groupRecord) public(name string) Group {
	return Group{name, g.Role, append([]string{}, g.Members...), append([]string{}, g.Claims...)}
}

func noGroup(tenant, name string) error {
	return repo.Errorf(repo.ErrNotFound, "There is no group %.80q in %q.", name, tenant)
}

func asSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (g *groupRecord) apply(p GroupPatch, all *records) error {
	if p.Role != nil {
		if g.Role = *p.Role; g.Role != "" {
			if err := checkRole(g.Role); err != nil {
				return err
			}
		}
	}
	if p.Members != nil {
		g.Members = asSet(*p.Members)
		for _, user := range g.Members {
			if all.users[user] == nil {
				return noUser(user)
			}
		}
	}
	if p.Claims != nil {
		g.Claims = asSet(*p.Claims)
		for _, claim := range g.Claims {
			if claim == "" || len(claim) > maxClaimBytes || strings.ContainsFunc(claim, unicode.IsControl) {
				return repo.Errorf(repo.ErrInvalid, "%.80q is not a group as a provider names it: 1 to %d bytes, without control characters.", claim, maxClaimBytes)
			}
		}
	}
	return nil
}

// Groups lists a tenant's groups by name, for its members.
func (c *Caller) Groups(tenant string) ([]Group, error) {
	if _, err := c.enter(tenant, Viewer); err != nil {
		return nil, err
	}
	groups, list := c.records.tenants[tenant].access().Groups, []Group{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		list = append(list, groups[name].public(name))
	}
	return list, nil
}

// SetGroup makes or changes a group, for a tenant's admins. With onlyNew, it refuses one that exists.
func (c *Caller) SetGroup(ctx context.Context, tenant, name string, p GroupPatch, onlyNew bool) (set Group, err error) {
	if err := repo.CheckName("group", name); err != nil {
		return Group{}, err
	}
	err = c.changeAccess(ctx, tenant, "Set the group "+name, administers(tenant), func(e *edit, a *accessRecord) error {
		for other := range a.Groups {
			if strings.EqualFold(other, name) && (other != name || onlyNew) {
				return repo.Errorf(repo.ErrExists, "There is a group %q already. Choose another name.", other)
			}
		}
		g := a.Groups[name]
		err := g.apply(p, e.records)
		a.Groups[name], set = g, g.public(name)
		return err
	})
	return set, err
}

func (c *Caller) changeGroup(ctx context.Context, tenant, name, message string, decide func(*edit, *accessRecord, groupRecord) error) error {
	return c.changeAccess(ctx, tenant, message, administers(tenant), func(e *edit, a *accessRecord) error {
		g, found := a.Groups[name]
		if !found {
			return noGroup(tenant, name)
		}
		return decide(e, a, g)
	})
}

// DeleteGroup ends a group and all the roles that it gave.
func (c *Caller) DeleteGroup(ctx context.Context, tenant, name string) error {
	return c.changeGroup(ctx, tenant, name, "Delete the group "+name, func(_ *edit, a *accessRecord, _ groupRecord) error {
		delete(a.Groups, name)
		a.dropRoles(groupHolder(name))
		return nil
	})
}

// AddToGroup adds one user, and so undoes no other admin's change.
func (c *Caller) AddToGroup(ctx context.Context, tenant, name, user string) error {
	return c.changeGroup(ctx, tenant, name, "Add "+user+" to the group "+name, func(e *edit, a *accessRecord, g groupRecord) error {
		err := g.apply(GroupPatch{Members: new(append(slices.Clone(g.Members), user))}, e.records)
		a.Groups[name] = g
		return err
	})
}

// RemoveFromGroup takes one user out of a group.
func (c *Caller) RemoveFromGroup(ctx context.Context, tenant, name, user string) error {
	return c.changeGroup(ctx, tenant, name, "Remove "+user+" from the group "+name, func(_ *edit, a *accessRecord, g groupRecord) error {
		at := slices.Index(g.Members, user)
		if at < 0 {
			return repo.Errorf(repo.ErrNotFound, "The group %q does not list %.80q. If they belong to it by a claim, remove them at the identity provider.", name, user)
		}
		g.Members = slices.Delete(slices.Clone(g.Members), at, at+1)
		a.Groups[name] = g
		return nil
	})
}
