package tenant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// Tenant is a tenant as one user sees it.
type Tenant struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Role Role   `json:"role"`
	Policy

	elsewhere bool // its cell is not this one
}

// Member is a user's role in a tenant.
type Member struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

func (a *Accounts) describe(t *tenantRecord, u *userRecord) Tenant {
	described := Tenant{ID: t.ID, Name: t.Name, Role: t.roleOf(u, ""), Policy: t.Policy}
	described.Cell = cmp.Or(described.Cell, a.cell)
	described.elsewhere = described.Cell != a.cell
	return described
}

func newTenant(name string) *tenantRecord {
	return &tenantRecord{ID: newID(), Name: name, Policy: Policy{State: Active, Revision: 1}, Members: map[string]Role{}}
}

// adopt makes tenants, with no members, of folders that an admin has made.
func (c *Caller) adopt(ctx context.Context, folders []string) error {
	if !slices.ContainsFunc(folders, func(name string) bool { return c.records.tenants[name] == nil }) {
		return nil
	}
	err := c.accounts.change(ctx, system, func(e *edit) error {
		e.message = "Adopt folders as tenants"
		for _, name := range folders {
			// A folder that was listed may have been erased since, with its record.
			if e.tenants[name] == nil && !c.accounts.dir.NameIsFree(name) {
				e.putTenant(newTenant(name))
			}
		}
		return nil
	})
	if err == nil {
		c.records, _, err = c.accounts.records(ctx)
	}
	return err
}

// Enter returns a tenant that this cell serves, and in which the caller has at
// least a role. One that they are no member of does not exist for them.
func (c *Caller) Enter(ctx context.Context, name string, need Role) (Tenant, error) {
	t, err := c.Manage(ctx, name, need)
	if err == nil {
		err = t.Serving()
	}
	return t, err
}

// Manage is Enter for a tenant's settings, which operators also reach while it is not served.
func (c *Caller) Manage(ctx context.Context, name string, need Role) (Tenant, error) {
	if c.records.tenants[name] == nil && c.user.Operator {
		found, err := c.accounts.dir.HasTenant(name)
		if found {
			err = c.adopt(ctx, []string{name})
		}
		if err != nil {
			return Tenant{}, err
		}
	}
	return c.enter(name, need)
}

func (c *Caller) enter(name string, need Role) (t Tenant, err error) {
	if record := c.records.tenants[name]; record != nil {
		t = c.accounts.describe(record, c.user)
	}
	switch {
	case t.Role == "", t.Role == Guest && need != Guest:
		return Tenant{}, noTenant(name)
	case !c.user.Operator && t.Serving() != nil:
		return Tenant{}, t.Serving()
	case !t.Role.Includes(need):
		return Tenant{}, c.tooLow(name, need, t.Role)
	}
	return t, nil
}

// Tenants lists, by name, the tenants in which a user has a role, suspended ones too.
func (c *Caller) Tenants(ctx context.Context, user string) ([]Tenant, error) {
	u, err := c.user, error(nil)
	if user != u.Name {
		u, err = c.record(user)
	}
	if err == nil && u.Operator {
		err = c.adoptAll(ctx)
	}
	if err != nil {
		return nil, err
	}
	tenants := []Tenant{}
	for _, name := range c.records.candidates(u) {
		if t := c.accounts.describe(c.records.tenants[name], u); t.Role != "" && !t.deleted() {
			tenants = append(tenants, t.listed())
		}
	}
	return tenants, nil
}

// Served lists, by name, the tenants that the caller can enter.
func (c *Caller) Served(ctx context.Context) ([]Tenant, error) {
	tenants, err := c.Tenants(ctx, c.user.Name)
	return slices.DeleteFunc(tenants, func(t Tenant) bool { return t.Serving() != nil }), err
}

// Readable lists the repositories that the caller may read.
func (c *Caller) Readable(ctx context.Context) (names []repo.Name, err error) {
	tenants, err := c.Served(ctx)
	for _, t := range tenants {
		repos, err := c.Repos(ctx, t)
		if err != nil {
			return nil, err
		}
		names = append(names, repos...)
	}
	return names, err
}

// CreateTenant adds a tenant with no members, for an operator.
func (c *Caller) CreateTenant(ctx context.Context, name string) (Tenant, error) {
	if err := cmp.Or(c.MustOperate(), repo.CheckName("tenant", name)); err != nil {
		return Tenant{}, err
	}
	if !c.accounts.dir.NameIsFree(name) { // a folder of that name is a tenant already
		if err := c.adoptAll(ctx); err != nil {
			return Tenant{}, err
		}
	}
	release, err := c.accounts.claimName(ctx, name)
	if err != nil {
		return Tenant{}, err
	}
	defer release()
	created := newTenant(name)
	err = c.change(ctx, "Create tenant "+name, (*Caller).MustOperate, func(e *edit) error {
		if t := e.tenants[name]; t != nil && t.Policy.deleted() {
			return repo.Errorf(repo.ErrExists, "The deleted tenant %q keeps its name until it is erased. Restore it, erase it, or choose another name.", name)
		}
		for other := range e.tenants {
			if strings.EqualFold(other, name) { // some file servers cannot tell the two folders apart
				return repo.Errorf(repo.ErrExists, "There is a tenant %q already. Choose another name.", other)
			}
		}
		e.putTenant(created)
		return nil
	})
	if err == nil {
		_ = c.accounts.dir.CreateTenant(name) // if that fails, the first repository makes the folder or says why not
	}
	return c.accounts.describe(created, c.user), err
}

// Members lists a tenant's members by name, for any of them.
func (c *Caller) Members(tenant string) ([]Member, error) {
	if _, err := c.enter(tenant, Viewer); err != nil {
		return nil, err
	}
	members, list := c.records.tenants[tenant].Members, []Member{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		list = append(list, Member{name, members[name]})
	}
	return list, nil
}

// SetMember gives a user a role in a tenant, for its admins.
func (c *Caller) SetMember(ctx context.Context, tenant, user string, role Role) error {
	return c.changeMembers(ctx, tenant, "Make "+user+" "+string(role), func(e *edit, t *tenantRecord) error {
		if err := checkRole(role); err != nil {
			return err
		}
		if e.users[user] == nil {
			return noUser(user)
		}
		t.Members[user] = role
		return nil
	})
}

// RemoveMember takes a user out of a tenant, its groups and its repositories, for its admins.
func (c *Caller) RemoveMember(ctx context.Context, tenant, user string) error {
	return c.changeMembers(ctx, tenant, "Remove "+user, func(_ *edit, t *tenantRecord) error {
		if !t.dropUser(user) && t.Members[user] == "" {
			return repo.Errorf(repo.ErrNotFound, "%.80q is no member of %q.", user, tenant)
		}
		delete(t.Members, user)
		return nil
	})
}

func (c *Caller) changeMembers(ctx context.Context, tenant, message string, decide func(*edit, *tenantRecord) error) error {
	return c.change(ctx, message+" in "+tenant, administers(tenant), func(e *edit) error {
		t := *e.tenants[tenant]
		t.Members = maps.Clone(t.Members)
		e.putTenant(&t)
		return decide(e, &t)
	})
}
