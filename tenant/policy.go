package tenant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// The reasons for which a tenant refuses its own members.
var (
	ErrSuspended = errors.New("tenant is suspended")
	ErrWrongCell = errors.New("tenant is in another cell")
)

// State says whether a tenant is served.
type State string

// The states. An operator sets the first two, and deleting leads through the others.
const (
	Active    State = "active"
	Suspended State = "suspended"
	Deleted   State = "deleted" // it can be restored
	Erasing   State = "erasing" // its data is being removed
)

// maxCeiling is the largest whole number that every JSON reader keeps exactly.
const maxCeiling = 1<<53 - 1

// Policy is what the operator has settled for a tenant. A ceiling of 0 is none.
type Policy struct {
	State State `json:"state"`
	// Cell serves the tenant. In a record it is empty for the cell that keeps the record.
	Cell string `json:"cell"`
	// Domain names the tenants that it may share large-file blocks with.
	Domain           string `json:"domain"`
	MaxRetainedBytes int64  `json:"max_retained_bytes"`
	MaxFileBytes     int64  `json:"max_file_bytes"`
	MaxConcurrent    int64  `json:"max_concurrent"`
	MaxRequests      int64  `json:"max_requests"`     // a second
	MaxEgressBytes   int64  `json:"max_egress_bytes"` // a second
	MaxTransfers     int64  `json:"max_transfers"`
	// MovingTo is the cell that the tenant is being copied to. It is read-only meanwhile.
	MovingTo string `json:"moving_to,omitempty"`
	// EraseAfter ends the time in which a deleted tenant can be restored.
	EraseAfter time.Time `json:"erase_after,omitzero"`
	// RestoresTo is the state that a deleted tenant had.
	RestoresTo State `json:"restores_to,omitempty"`
	// Revision grows with each change.
	Revision uint64 `json:"revision"`
}

func (p *Policy) deleted() bool { return p.State == Deleted || p.State == Erasing }

// Setting is a field of a PolicyPatch. JSON's null gives it the zero value.
type Setting[T any] struct {
	Value T
	Given bool
}

// Set returns a Setting that is given.
func Set[T any](value T) Setting[T] { return Setting[T]{value, true} }

// UnmarshalJSON marks the setting as given.
func (s *Setting[T]) UnmarshalJSON(data []byte) error {
	*s = Setting[T]{Given: true}
	return json.Unmarshal(data, &s.Value)
}

func (s Setting[T]) applyTo(field *T) {
	if s.Given {
		*field = s.Value
	}
}

// PolicyPatch changes the fields that it gives.
type PolicyPatch struct {
	State            Setting[State]  `json:"state"`
	Cell             Setting[string] `json:"cell"`
	Domain           Setting[string] `json:"domain"`
	MaxRetainedBytes Setting[int64]  `json:"max_retained_bytes"`
	MaxFileBytes     Setting[int64]  `json:"max_file_bytes"`
	MaxConcurrent    Setting[int64]  `json:"max_concurrent"`
	MaxRequests      Setting[int64]  `json:"max_requests"`
	MaxEgressBytes   Setting[int64]  `json:"max_egress_bytes"`
	MaxTransfers     Setting[int64]  `json:"max_transfers"`
	StylePatch
	// Revision, if given, is the only one to change.
	Revision Setting[uint64] `json:"revision"`
}

func (patch PolicyPatch) apply(p *Policy) error {
	if patch.Revision.Given && patch.Revision.Value != p.Revision {
		return repo.Errorf(repo.ErrStale, "The policy is at revision %d, not %d: somebody has changed it. Read it again.", p.Revision, patch.Revision.Value)
	}
	if s := patch.State; s.Given && s.Value != Active && s.Value != Suspended {
		return repo.Errorf(repo.ErrInvalid, "%.40q is not a state to set. Use active or suspended.", s.Value)
	}
	patch.State.applyTo(&p.State)
	patch.Cell.applyTo(&p.Cell)
	patch.Domain.applyTo(&p.Domain)
	for _, c := range []struct {
		name    string
		setting Setting[int64]
		field   *int64
	}{
		{"max_retained_bytes", patch.MaxRetainedBytes, &p.MaxRetainedBytes},
		{"max_file_bytes", patch.MaxFileBytes, &p.MaxFileBytes},
		{"max_concurrent", patch.MaxConcurrent, &p.MaxConcurrent},
		{"max_requests", patch.MaxRequests, &p.MaxRequests},
		{"max_egress_bytes", patch.MaxEgressBytes, &p.MaxEgressBytes},
		{"max_transfers", patch.MaxTransfers, &p.MaxTransfers},
	} {
		if c.setting.Value < 0 || c.setting.Value > maxCeiling {
			return repo.Errorf(repo.ErrInvalid, "%s must be a whole number from 1 to %d, or 0 for no ceiling.", c.name, maxCeiling)
		}
		c.setting.applyTo(c.field)
	}
	return cmp.Or(checkOptionalName("cell", p.Cell), checkOptionalName("domain", p.Domain))
}

func checkOptionalName(kind, name string) error {
	if name == "" {
		return nil
	}
	return repo.CheckName(kind, name)
}

// SetPolicy changes a tenant's policy for every node, for an operator.
func (c *Caller) SetPolicy(ctx context.Context, tenant string, patch PolicyPatch) (Tenant, error) {
	return c.changePolicy(ctx, tenant, "Change the policy of "+tenant, func(p *Policy) error {
		if p.deleted() {
			return repo.Errorf(repo.ErrConflict, "The tenant %q is deleted. Restore it first.", tenant)
		}
		before := p.Domain
		if err := patch.apply(p); err != nil || p.Domain == before {
			return err
		}
		id := c.accounts.dir.LatestTerms(tenant).TenantID
		return c.accounts.dir.CheckUnfrozen(ctx, repo.Terms{TenantID: id, Domain: before}, repo.Terms{TenantID: id, Domain: p.Domain})
	}, func(e *edit, t *tenantRecord) error { return c.accounts.chooseStyles(ctx, e, t, patch.StylePatch) })
}

// changePolicy commits what decide does to a policy under the next revision, unless that is nothing.
// Those that follow it get the revised record.
func (c *Caller) changePolicy(ctx context.Context, tenant, message string, decide func(*Policy) error, then ...func(*edit, *tenantRecord) error) (changed Tenant, err error) {
	err = c.change(ctx, message, (*Caller).MustOperate, func(e *edit) error {
		t, err := c.accounts.revise(e, tenant, decide)
		for i := 0; err == nil && i < len(then); i++ {
			err = then[i](e, t)
		}
		if err == nil {
			changed = c.accounts.describe(t, c.user)
		}
		return err
	})
	return changed, err
}

func (a *Accounts) revise(e *edit, tenant string, decide func(*Policy) error) (*tenantRecord, error) {
	old := e.tenants[tenant]
	if old == nil {
		return nil, noTenant(tenant)
	}
	t := *old
	if err := decide(&t.Policy); err != nil {
		return nil, err
	}
	if t.Policy.Cell == a.cell {
		t.Policy.Cell = ""
	}
	if t.Policy != old.Policy {
		t.Policy.Revision++
		e.putTenant(&t)
	}
	return &t, nil
}

func noTenant(name string) error {
	return repo.Errorf(repo.ErrNotFound, "There is no tenant %.80q that you are a member of. Check the name, or ask its admin to add you.", name)
}

// Serving fails unless this cell serves the tenant now. Its errors are for members only.
func (t *Tenant) Serving() error {
	switch {
	case t.deleted():
		return noTenant(t.Name)
	case t.elsewhere:
		return repo.Errorf(ErrWrongCell, "The tenant %q is served by the cell %q, not by this one. Use that cell's address.", t.Name, t.Cell)
	case t.State == Suspended:
		return repo.Errorf(ErrSuspended, "The tenant %q is suspended. Its data is kept. Ask an operator.", t.Name)
	}
	return nil
}

// MayChange fails while the tenant is read-only.
func (t *Tenant) MayChange() error {
	if t.MovingTo != "" {
		return repo.Errorf(ErrReadOnly, "The tenant %q is read-only while it moves to another cell, and nothing was changed. Keep your work and try again later.", t.Name)
	}
	return nil
}
