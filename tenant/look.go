package tenant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/style"
)

const maxStylesFrom = 32

// look is a tenant's choice of styles, by their ids, so that a rename or a move leaves it alone. It may be nil.
type look struct {
	Default string `json:"default,omitempty"`
	// From has the styles that apply from a version of Cairn on.
	From map[string]string `json:"from,omitempty"`
	// Former are those that open pages may still ask for.
	Former []lapse[string] `json:"former,omitempty"`
}

func (l *look) orNone() look {
	if l == nil {
		return look{}
	}
	return *l
}

func (l *look) chosen() []string {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(asSet(append(slices.Collect(maps.Values(l.From)), l.Default)), func(id string) bool { return id == "" })
}

func (l *look) sameChoice(other *look) bool {
	return l.orNone().Default == other.orNone().Default && maps.Equal(l.orNone().From, other.orNone().From)
}

// at returns the style from the highest version that is not above a cell's, or else the default.
func (l look) at(cell style.Version) string {
	id, best := l.Default, style.Version{}
	for text, from := range l.From {
		if v, err := style.ParseVersion(text); err == nil && v.Compare(cell) <= 0 && v.Compare(best) >= 0 {
			id, best = from, v
		}
	}
	return id
}

// StyleChoice is a tenant's styles by name. One that no cell has any more is named by its id.
type StyleChoice struct {
	Style      string            `json:"style"`
	StylesFrom map[string]string `json:"styles_from"`
}

// StylePatch is the part of a PolicyPatch that chooses styles.
type StylePatch struct {
	Style      Setting[string]            `json:"style"`
	StylesFrom Setting[map[string]string] `json:"styles_from"`
}

// StyleChoice is for a tenant that the caller has entered, as it is now.
func (c *Caller) StyleChoice(ctx context.Context, tenant string) StyleChoice {
	choice, current := StyleChoice{StylesFrom: map[string]string{}}, c.accounts.latest.Load()
	name := func(id string) string {
		if s := c.accounts.styleByID(ctx, current, id); s.styleRecord != nil {
			return s.Name
		}
		return id
	}
	if t := current.tenants[tenant]; t != nil && t.Look != nil {
		choice.Style = name(t.Look.Default)
		for version, id := range t.Look.From {
			choice.StylesFrom[version] = name(id)
		}
	}
	return choice
}

// chooseStyles makes a patch of a tenant, whose record the edit has revised, part of that edit.
func (a *Accounts) chooseStyles(ctx context.Context, e *edit, t *tenantRecord, patch StylePatch) (err error) {
	idOf := func(name string) (string, error) {
		if name == "" {
			return "", nil
		}
		s, err := a.styleByName(ctx, e.records, name)
		if err != nil {
			return "", repo.Errorf(repo.ErrInvalid, "%v", err) // it is not the tenant that is missing
		}
		return s.ID, nil
	}
	next := t.Look.orNone()
	if patch.Style.Given {
		if next.Default, err = idOf(patch.Style.Value); err != nil {
			return err
		}
	}
	if len(patch.StylesFrom.Value) > maxStylesFrom {
		return repo.Errorf(repo.ErrInvalid, "styles_from may have %d versions.", maxStylesFrom)
	} else if patch.StylesFrom.Given {
		next.From = map[string]string{}
	}
	seen := map[style.Version]string{}
	for _, text := range slices.Sorted(maps.Keys(patch.StylesFrom.Value)) {
		version, err := style.ParseVersion(text)
		if other := seen[version]; err == nil && other != "" {
			err = repo.Errorf(repo.ErrInvalid, "styles_from has %s and %s, which are the same version.", other, text)
		}
		if seen[version] = text; err == nil {
			next.From[text], err = idOf(patch.StylesFrom.Value[text])
		}
		if err != nil {
			return err
		}
	}
	a.dress(e, t, next)
	return nil
}

// dress gives a copy of a tenant's record another look, under the policy's next revision.
func (a *Accounts) dress(e *edit, t *tenantRecord, next look) {
	if next.sameChoice(t.Look) {
		return
	}
	next.Former = lapsing(next.Former, t.Look.chosen(), next.chosen(), a.dir.Now())
	if t.Look = &next; t.Policy.Revision == e.tenants[t.Name].Policy.Revision {
		t.Policy.Revision++
		e.putTenant(t)
	}
}

func (a *Accounts) replaceInLooks(e *edit, these []heldStyle, with string) {
	replaced := func(id string) string {
		if slices.ContainsFunc(these, func(s heldStyle) bool { return s.ID == id }) {
			return with
		}
		return id
	}
	for _, t := range e.tenants {
		if len(these) > 0 && t.Look != nil && t.here() && t.Policy.MovingTo == "" && !t.Policy.deleted() {
			next := look{replaced(t.Look.Default), map[string]string{}, t.Look.Former}
			for version, id := range t.Look.From {
				next.From[version] = replaced(id)
			}
			a.dress(e, new(*t), next)
		}
	}
}

// cellVersion is the lowest that a node of the cell runs, so that all give one answer during an upgrade.
type cellVersion struct {
	mu      sync.Mutex
	nodes   func() ([]cluster.Member, error)
	asked   time.Time
	version style.Version
}

// TakeVersionFrom tells the accounts which nodes the cell has. Call it before they are used.
func (a *Accounts) TakeVersionFrom(nodes func() ([]cluster.Member, error)) {
	a.version = cellVersion{nodes: nodes}
}

func (v *cellVersion) get() style.Version {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.nodes == nil || time.Since(v.asked) < time.Second {
		return v.version
	}
	members, _ := v.nodes() // without them, the last answer stands
	var running []style.Version
	for _, m := range members {
		if m.Up {
			running = append(running, style.VersionOfBuild(m.Version))
		}
	}
	if v.asked = time.Now(); len(running) > 0 {
		v.version = slices.MinFunc(running, style.Version.Compare)
	}
	return v.version
}

// applying returns the id of the style that a tenant wears here, if any.
func (a *Accounts) applying(t *tenantRecord) string {
	switch {
	case t == nil || t.Look == nil:
		return ""
	case len(t.Look.From) == 0:
		return t.Look.Default
	}
	return t.Look.at(a.version.get())
}

var plain = styleRecord{Light: slotRecord{Body: style.Empty}}

func (s heldStyle) worn() Manifest {
	if s.styleRecord == nil || s.Deleted {
		return plain.manifest()
	}
	return s.manifest()
}

// TenantStyle returns the manifest that applies to a tenant, for anyone with a role in it.
func (c *Caller) TenantStyle(ctx context.Context, tenant string) (Manifest, error) {
	if _, err := c.Enter(ctx, tenant, Guest); err != nil {
		return Manifest{}, err
	}
	return c.accounts.styleByID(ctx, c.records, c.accounts.applying(c.records.tenants[tenant])).worn(), nil
}

func (s *styleRecord) serves(file style.File, now time.Time) bool {
	return slices.Contains(stillServed(s.named(), s.Retired, now), file)
}

// TenantStyleFile returns a file that one of a tenant's styles names, or did within a day. Other tenants' do not exist for it.
func (c *Caller) TenantStyleFile(ctx context.Context, tenant string, file style.File) ([]byte, error) {
	if _, err := c.Enter(ctx, tenant, Guest); err != nil || file == style.Empty {
		return nil, err
	}
	return c.accounts.fileOfLook(ctx, c.records, c.records.tenants[tenant].Look, file, c.accounts.dir.Now())
}

func (a *Accounts) fileOfLook(ctx context.Context, r *records, l *look, file style.File, now time.Time) ([]byte, error) {
	var failure error
	for _, id := range stillServed(l.chosen(), l.orNone().Former, now) {
		if s := a.styleByID(ctx, r, id); s.styleRecord != nil && s.serves(file, now) {
			data, err := a.styleFile(ctx, s, file)
			if failure = err; err == nil {
				return data, nil
			}
		}
	}
	return nil, cmp.Or(failure, noStyleFile(file))
}
