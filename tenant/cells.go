package tenant

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
)

// cells is the accounts' place among other cells.
type cells struct {
	*directory.Directory
	// suspects are the names of tenants of this cell under which another has published something.
	suspects sync.Map
}

// Cells returns the directory, which knows no other cell unless JoinCells has given another.
func (a *Accounts) Cells() *directory.Directory { return a.cells.Directory }

// JoinCells makes the accounts use a directory that has their Kinds. Call it before that starts.
func (a *Accounts) JoinCells(d *directory.Directory, log *slog.Logger) {
	a.cells.Directory = d
	d.Handle(introduceVerb, a.answerIntroduction)
	d.OnChange(func(kind, name string) {
		if kind != TenantKind || !a.Has(name) {
			return
		}
		a.cells.suspects.Store(name, true)
		time.AfterFunc(directory.Round, func() { // by when the directory has it, even at a start
			if rivals := a.rivals(name); len(rivals) > 0 {
				log.Error("another cell has a tenant of the same name; delete one of the two", "tenant", name, "cell", rivals[0].Cell.Name)
			}
		})
	})
}

// Has reports whether this cell had a tenant when this node last read the accounts.
func (a *Accounts) Has(tenant string) bool { return a.latest.Load().tenants[tenant].here() }

// rivals are other cells' tenants with the name of one here. One that is moving is in two cells, but under one id.
func (a *Accounts) rivals(name string) []directory.Entry[Entry] {
	own := a.latest.Load().tenants[name]
	return slices.DeleteFunc(directory.Known[Entry](a.Cells(), TenantKind, name), func(e directory.Entry[Entry]) bool {
		return !own.here() || e.Value.ID == own.ID
	})
}

// Conflicts counts this cell's tenants whose name another cell has claimed since.
func (a *Accounts) Conflicts() (n int) {
	for name := range a.cells.suspects.Range {
		if len(a.rivals(name.(string))) > 0 {
			n++
		}
	}
	return n
}

// claimName refuses a name that another cell has, and keeps all from taking it until release.
func (a *Accounts) claimName(ctx context.Context, name string) (release func(), err error) {
	d := a.Cells()
	release = d.Claim(ctx, strings.ToLower(name))
	for _, listing := range d.List(ctx, TenantKind, d.Others()...) {
		for other := range listing.Entries {
			if strings.EqualFold(other, name) {
				release()
				return nil, repo.Errorf(repo.ErrExists, "There is a tenant %q already, in the cell %s. Choose another name.", other, listing.Cell.Name)
			}
		}
	}
	return release, nil
}

// Whereabouts is a tenant as the directory knows it.
type Whereabouts struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Role  Role   `json:"role,omitempty"`
	State State  `json:"state"`
	Cell  string `json:"cell"`
}

func whereaboutsIn(listing directory.Listing) []Whereabouts {
	list := []Whereabouts{}
	for _, name := range slices.Sorted(maps.Keys(listing.Entries)) {
		if e := (Entry{}); json.Unmarshal(listing.Entries[name], &e) == nil {
			list = append(list, Whereabouts{ID: e.ID, Name: name, State: e.State, Cell: listing.Cell.Name})
		}
	}
	return list
}

// TenantsElsewhere lists the tenants of other cells in which a user has a role, by their sign-on identity.
// It leaves out those whose name this cell has, since a request would not reach them.
func (c *Caller) TenantsElsewhere(ctx context.Context, user string) (list []Whereabouts, err error) {
	u, d := c.user, c.accounts.Cells()
	if user != u.Name {
		u, err = c.record(user)
	}
	if err != nil || u.Identity == (Identity{}) || user == c.user.Name && !c.signedOn() || !d.Trusting() {
		return nil, err
	}
	for _, e := range directory.Lookup[personEntry](ctx, d, personKind, u.Identity.entryName()) {
		for _, m := range e.Value.Tenants {
			list = append(list, Whereabouts{m.ID, m.Name, m.Role, m.State, e.Cell.Name})
		}
		if e.Value.Operator {
			list = append(list, whereaboutsIn(d.List(ctx, TenantKind, e.Cell)[0])...)
		}
	}
	for i, w := range list {
		if list[i].Role = cmp.Or(w.Role, Admin); u.limit != nil {
			list[i].Role = u.limit.narrow(list[i].Role, w.ID, "")
		}
	}
	list = slices.DeleteFunc(list, func(w Whereabouts) bool {
		return w.Role == "" || w.State == Deleted || w.State == Erasing || c.records.tenants[w.Name].here()
	})
	slices.SortStableFunc(list, func(a, b Whereabouts) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(list, func(a, b Whereabouts) bool { return a.Name == b.Name }), nil
}

// CellStatus is a cell with the number of its tenants.
type CellStatus struct {
	directory.Status
	Tenants int `json:"tenants"`
}

// Conflict is a name that different tenants have.
type Conflict struct {
	Tenant string   `json:"tenant"`
	Cells  []string `json:"cells"`
}

// Survey is all cells, for an operator.
type Survey struct {
	Cells     []CellStatus `json:"cells"`
	Conflicts []Conflict   `json:"conflicts"`
	// SharedSignOn is whether this cell has the secret by which a sign-on holds in the others.
	SharedSignOn bool `json:"shared_sign_on"`
}

// Survey asks every cell how it is, for an operator.
func (c *Caller) Survey(ctx context.Context) (Survey, error) {
	d := c.accounts.Cells()
	s := Survey{Conflicts: []Conflict{}, SharedSignOn: d.Trusting()}
	if err := c.MustOperate(); err != nil {
		return s, err
	}
	if _, err := c.Tenants(ctx, c.user.Name); err != nil { // which adopts new folders
		return s, err
	}
	all, err := d.Survey(ctx)
	for _, status := range all {
		s.Cells = append(s.Cells, CellStatus{status, status.Counts[TenantKind]})
	}
	tenants := c.ownWhereabouts()
	for _, listing := range d.List(ctx, TenantKind, d.Others()...) {
		tenants = append(tenants, whereaboutsIn(listing)...)
	}
	slices.SortFunc(tenants, func(a, b Whereabouts) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cell, b.Cell)) })
	for len(tenants) > 0 {
		first, conflict, differ := tenants[0], Conflict{Tenant: tenants[0].Name}, false
		for ; len(tenants) > 0 && tenants[0].Name == first.Name; tenants = tenants[1:] {
			conflict.Cells, differ = append(conflict.Cells, tenants[0].Cell), differ || tenants[0].ID != first.ID
		}
		if differ {
			s.Conflicts = append(s.Conflicts, conflict)
		}
	}
	return s, err
}

func (c *Caller) ownWhereabouts() []Whereabouts {
	list := []Whereabouts{}
	for _, name := range slices.Sorted(maps.Keys(c.records.tenants)) {
		if t := c.records.tenants[name]; t.here() {
			list = append(list, Whereabouts{ID: t.ID, Name: name, State: t.Policy.State, Cell: c.accounts.cell})
		}
	}
	return list
}

// TenantsOfCell lists any cell's tenants by name, for an operator.
func (c *Caller) TenantsOfCell(ctx context.Context, name string) ([]Whereabouts, error) {
	if err := c.MustOperate(); err != nil {
		return nil, err
	}
	if name == c.accounts.cell {
		return c.ownWhereabouts(), nil
	}
	cell, known := c.accounts.Cells().Cell(ctx, name)
	if !known {
		return nil, noCell(name)
	}
	return whereaboutsIn(c.accounts.Cells().List(ctx, TenantKind, cell)[0]), nil
}

// ForgetCell takes a cell that is gone out of the directory, for an operator. It is named, or given by its cluster's id.
func (c *Caller) ForgetCell(ctx context.Context, name string) error {
	if err := c.MustOperate(); err != nil {
		return err
	}
	if cell, known := c.accounts.Cells().Cell(ctx, name); known {
		name = cell.ID
	}
	return c.accounts.Cells().Forget(ctx, name)
}

func noCell(name string) error {
	return repo.Errorf(repo.ErrNotFound, "There is no cell %.80q that you have an account in.", name)
}
