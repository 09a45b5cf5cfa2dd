package tenant

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// Query asks for a page of all tenants.
type Query struct {
	// Text, if given, is part of the name or sharing domain, in any case.
	Text  string
	State State
	// From is the Next of the page before.
	From  string
	Limit int
}

// Page is one page of those that match. Total counts them all.
type Page struct {
	Tenants []Tenant
	Total   int
	Next    string
}

// FindTenants lists tenants by name, deleted ones too, for an operator.
func (c *Caller) FindTenants(ctx context.Context, q Query) (Page, error) {
	page := Page{Tenants: []Tenant{}}
	if err := c.MustOperate(); err != nil {
		return page, err
	}
	if !slices.Contains([]State{"", Active, Suspended, Deleted, Erasing}, q.State) {
		return page, repo.Errorf(repo.ErrInvalid, "%.40q is not a state. Use active, suspended, deleted or erasing.", q.State)
	}
	if err := c.adoptAll(ctx); err != nil {
		return page, err
	}
	text := strings.ToLower(q.Text)
	has := func(in string) bool { return strings.Contains(strings.ToLower(in), text) }
	for _, name := range c.records.index().names {
		t := c.records.tenants[name]
		if q.State != "" && q.State != t.Policy.State || !has(name) && !has(t.Policy.Domain) {
			continue
		}
		switch page.Total++; {
		case name < q.From:
		case len(page.Tenants) < q.Limit:
			page.Tenants = append(page.Tenants, c.accounts.describe(t, c.user))
		case page.Next == "":
			page.Next = name
		}
	}
	return page, nil
}

// adoptAll makes tenants of all the folders that are none yet.
func (c *Caller) adoptAll(ctx context.Context) error {
	folders, err := c.accounts.dir.Tenants()
	if err != nil {
		return err
	}
	return c.adopt(ctx, folders)
}

// Writable returns the name of the tenant with an id. It fails with ErrReadOnly
// while its data must not change, and with repo.ErrNotFound once that is being erased.
func (a *Accounts) Writable(ctx context.Context, id string) (string, error) {
	current, _, err := a.records(ctx)
	if err != nil {
		return "", err
	}
	t := current.tenants[current.index().byID[id]]
	if t == nil || t.Policy.State == Erasing {
		return "", repo.Errorf(repo.ErrNotFound, "There is no tenant with the id %.80q.", id)
	}
	described := Tenant{Name: t.Name, Policy: t.Policy}
	return t.Name, cmp.Or(current.mayChange(), described.MayChange())
}
