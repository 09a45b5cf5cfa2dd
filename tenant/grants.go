package tenant

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// Grant is a role in one repository, of either a user or a group.
type Grant struct {
	User  string `json:"user,omitempty"`
	Group string `json:"group,omitempty"`
	Role  Role   `json:"role"`
}

// RepoGrant is a Grant together with its repository, whose name is empty while it is in the trash.
type RepoGrant struct {
	RepoID string `json:"repo_id"`
	Repo   string `json:"repo,omitempty"`
	Grant
}

func (g Grant) holder() holder {
	if g.Group != "" {
		return groupHolder(g.Group)
	}
	return userHolder(g.User)
}

func (h holder) with(role Role) Grant {
	kind, name, _ := strings.Cut(string(h), ":")
	if kind == "group" {
		return Grant{Group: name, Role: role}
	}
	return Grant{User: name, Role: role}
}

func (a *accessRecord) grants(repoID string) []Grant {
	list := []Grant{}
	for _, h := range slices.Sorted(maps.Keys(a.Repos[repoID])) {
		list = append(list, h.with(a.Repos[repoID][h]))
	}
	return list
}

// Grants lists the roles in a repository, groups first, for its admins.
func (c *Caller) Grants(s *repo.Snapshot) ([]Grant, error) {
	t, err := c.EnterRepo(s.Origin(), s.ID(), Admin)
	if err != nil {
		return nil, err
	}
	return c.records.tenants[t.Name].access().grants(s.ID()), nil
}

// AllGrants lists the roles in all of a tenant's repositories, for its admins.
func (c *Caller) AllGrants(ctx context.Context, tenant string) ([]RepoGrant, error) {
	if _, err := c.enter(tenant, Admin); err != nil {
		return nil, err
	}
	a, list := c.records.tenants[tenant].access(), []RepoGrant{}
	if len(a.Repos) == 0 {
		return list, nil
	}
	names, err := c.accounts.dir.Repos(tenant)
	left := maps.Clone(a.Repos)
	add := func(id, name string) {
		for _, g := range a.grants(id) {
			list = append(list, RepoGrant{id, name, g})
		}
		delete(left, id)
	}
	for _, name := range names {
		if s, err := c.accounts.dir.Snapshot(ctx, name); err == nil { // the roles in a damaged one come last
			add(s.ID(), name.Repo)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(left)) {
		add(id, "")
	}
	return list, err
}

func (c *Caller) changeGrants(ctx context.Context, s *repo.Snapshot, message string, decide func(*edit, *accessRecord) error) error {
	name := s.Origin()
	allowed := func(now *Caller) error {
		_, err := now.EnterRepo(name, s.ID(), Admin)
		return err
	}
	return c.changeAccess(ctx, name.Tenant, message+" of "+name.Repo, allowed, decide)
}

// SetGrant gives a role in a repository, for its admins. It adds to a role in the tenant, and never lowers that.
func (c *Caller) SetGrant(ctx context.Context, s *repo.Snapshot, g Grant) error {
	if err := checkRole(g.Role); err != nil {
		return err
	}
	h, tenant := g.holder(), s.Origin().Tenant
	return c.changeGrants(ctx, s, "Make "+string(h)+" "+string(g.Role), func(e *edit, a *accessRecord) error {
		_, isGroup := a.Groups[g.Group]
		switch {
		case g.Group == "" && e.users[g.User] == nil:
			return noUser(g.User)
		case g.Group != "" && c.RoleIn(tenant, "") == "" && a.Repos[s.ID()][h] == "":
			return repo.Errorf(ErrForbidden, "Only a member of %q can name its groups. Ask one who is admin of this repository.", tenant)
		case g.Group != "" && !isGroup:
			return noGroup(tenant, g.Group)
		}
		a.setRole(s.ID(), h, g.Role)
		return nil
	})
}

// RemoveGrant takes a user's or a group's role in a repository away.
func (c *Caller) RemoveGrant(ctx context.Context, s *repo.Snapshot, g Grant) error {
	h := g.holder()
	return c.changeGrants(ctx, s, "Remove the role of "+string(h), func(_ *edit, a *accessRecord) error {
		if a.Repos[s.ID()][h] == "" {
			return repo.Errorf(repo.ErrNotFound, "%.80q has been given no role in %q.", g.User+g.Group, s.Origin())
		}
		a.setRole(s.ID(), h, "")
		return nil
	})
}

// ForgetRepo drops the roles in a repository that was purged, so that its guests no longer see the tenant.
func (c *Caller) ForgetRepo(ctx context.Context, tenant, repoID string) error {
	if t := c.records.tenants[tenant]; t == nil || t.access().Repos[repoID] == nil {
		return nil
	}
	return c.changeAccess(ctx, tenant, "Remove the roles of a purged repository", administers(tenant), func(_ *edit, a *accessRecord) error {
		delete(a.Repos, repoID)
		return nil
	})
}
