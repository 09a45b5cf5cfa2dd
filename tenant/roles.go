package tenant

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Role is what a user may do in a tenant or in one repository. Each includes those before it.
type Role string

// The roles.
const (
	Guest  Role = "guest"  // is no member, but has a role in some repositories; it is never given
	Viewer Role = "viewer" // reads and searches
	Editor Role = "editor" // saves, locks, and makes branches and repositories
	Admin  Role = "admin"  // manages members, repositories and others' locks
)

var roles = []Role{Guest, Viewer, Editor, Admin}

// Includes reports whether r allows all that other does.
func (r Role) Includes(other Role) bool { return slices.Index(roles, r) >= slices.Index(roles, other) }

func (r Role) atLeast(other Role) Role {
	if r.Includes(other) {
		return r
	}
	return other
}

func (r Role) atMost(other Role) Role {
	if r.Includes(other) {
		return other
	}
	return r
}

func checkRole(role Role) error {
	if !role.Includes(Viewer) {
		return repo.Errorf(repo.ErrInvalid, "%.40q is not a role. Use viewer, editor or admin.", role)
	}
	return nil
}

// roleOf is the one place that decides a role: the highest that a user has
// themselves or through a group, as far as their token reaches. It is that in
// the repository with an id or, without one, in the tenant.
func (t *tenantRecord) roleOf(u *userRecord, repoID string) Role {
	role := t.Members[u.Name]
	if u.Operator || u.limit != nil && u.limit.operator {
		role = Admin
	} else if t.Access != nil {
		role = role.atLeast(t.Access.roleOf(u, repoID))
	}
	if u.limit != nil {
		return u.limit.narrow(role, t.ID, repoID)
	}
	return role
}

// RoleIn returns the caller's role in the repository with an id or, without one, in
// the tenant. It is empty for one who may read nothing there, and while the tenant is not served.
func (c *Caller) RoleIn(tenant, repoID string) Role {
	if t, err := c.enter(tenant, Guest); err != nil || t.Serving() != nil {
		return ""
	}
	return given(c.records.tenants[tenant].roleOf(c.user, repoID))
}

func given(role Role) Role {
	if role == Guest {
		return ""
	}
	return role
}

// RoleOf returns any user's role in a repository that the caller has opened. It
// is empty for one who has none there, is disabled or does not exist.
func (c *Caller) RoleOf(user string, s *repo.Snapshot) Role {
	t, u := c.records.tenants[s.Origin().Tenant], c.records.users[user]
	if t == nil || u == nil || u.Disabled {
		return ""
	}
	return given(t.roleOf(u, s.ID()))
}

// EnterRepo returns a repository's tenant with the caller's role in that
// repository, if it is enough. One where they have none does not exist for them.
func (c *Caller) EnterRepo(name repo.Name, id string, need Role) (Tenant, error) {
	t, err := c.enter(name.Tenant, Guest)
	if err == nil {
		err = t.Serving()
	}
	if err != nil {
		return Tenant{}, err
	}
	switch t.Role = given(c.records.tenants[name.Tenant].roleOf(c.user, id)); {
	case t.Role == "":
		return Tenant{}, name.NotFound()
	case !t.Role.Includes(need):
		return Tenant{}, c.tooLow(name.String(), need, t.Role)
	}
	return t, nil
}

func (c *Caller) tooLow(place string, need, has Role) error {
	if l := c.user.limit; l != nil && !l.Scope.role().Includes(need) {
		return repo.Errorf(ErrForbidden, "That needs the role %s in %q, and a token with the scope %s is at most %s. Use one with a wider scope.", need, place, l.Scope, l.Scope.role())
	}
	return repo.Errorf(ErrForbidden, "That needs the role %s in %q, and yours is %s. Ask its admin.", need, place, has)
}

// listed is a tenant as a list shows it. Its ceilings are no business of a guest's.
func (t Tenant) listed() Tenant {
	if t.Role == Guest {
		t.Policy = Policy{State: t.State, Cell: t.Cell, MovingTo: t.MovingTo, Revision: 1}
	}
	return t
}

// Open returns a repository as it is now, and its tenant as EnterRepo does.
func (c *Caller) Open(ctx context.Context, name repo.Name, need Role) (*repo.Snapshot, Tenant, error) {
	t, err := c.Enter(ctx, name.Tenant, Guest)
	if err != nil {
		return nil, Tenant{}, err
	}
	s, err := c.accounts.dir.Snapshot(ctx, name)
	if err != nil {
		if t.Role == Guest && errors.Is(repo.Explain(err), repo.ErrDamaged) { // nobody can tell whether it is theirs
			err = name.NotFound()
		}
		return nil, Tenant{}, err
	}
	if t, err = c.EnterRepo(name, s.ID(), need); err != nil {
		return nil, Tenant{}, err
	}
	return s, t, nil
}

// Repos lists the repositories that the caller may read in a tenant that they have entered.
func (c *Caller) Repos(ctx context.Context, t Tenant) ([]repo.Name, error) {
	names, err := c.accounts.dir.Repos(t.Name)
	if err != nil || t.Role != Guest {
		return names, err
	}
	theirs := make([]repo.Name, 0, len(names))
	for _, name := range names {
		// A role goes with a repository's id, which only its journal has.
		if _, _, err := c.Open(ctx, name, Viewer); err == nil {
			theirs = append(theirs, name)
		} else if !errors.Is(err, repo.ErrNotFound) {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return theirs, nil
}
