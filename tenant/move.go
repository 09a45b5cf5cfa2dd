package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// Move takes a tenant from one cell's git directory to another's, while the nodes of both run.
//
// The two records say how far it is, so Run goes on from wherever a crash has left it:
//
//  1. The old cell marks the tenant as moving, which makes it read-only.
//  2. The new cell reserves the name, by a record that points at the old cell.
//  3. The data is frozen, copied and verified.
//  4. The new cell gets the members and serves the tenant too, read-only.
//  5. The old cell's record points at the new one. From here on there is no way back.
//  6. The new cell takes changes, and the old one erases its copy.
type Move struct {
	// From and To must have been opened under their cells' names.
	From, To *Accounts
	Tenant   string
	// Users says which account in the new cell a user of the old one becomes.
	Users map[string]string
	// Settle is how long both cells serve the tenant, so that the directory has the new one before it loses the old.
	Settle time.Duration
	// Leaving, unless it is nil, is told of journals before they are copied.
	Leaving func(context.Context, ...*repo.Snapshot) error
	// Arrive adapts what else the new cell has of the tenant, before that takes changes. It gets the names that change.
	Arrive func(ctx context.Context, renamed map[string]string) error
	// Say is told of each step.
	Say func(format string, args ...any)
}

var errChanged = errors.New("the tenant has changed since it was copied")

// Run makes the move, or what is left of it.
func (m *Move) Run(ctx context.Context) error {
	return m.alone(ctx, func(ctx context.Context, old, arrived *tenantRecord) error {
		if !committed(old, arrived) {
			err := errChanged
			for errors.Is(err, errChanged) {
				err = m.copyOver(ctx)
			}
			if err != nil {
				return err
			}
		}
		return m.finish(ctx)
	})
}

// Cancel leaves the tenant in its old cell, writable again, and erases what was copied.
func (m *Move) Cancel(ctx context.Context) error {
	return m.alone(ctx, func(ctx context.Context, old, arrived *tenantRecord) error {
		switch {
		case committed(old, arrived):
			return repo.Errorf(repo.ErrConflict, "The cell %s has taken %q over already. Finish the move, and then move it back.", m.To.cell, m.Tenant)
		case old.Policy.MovingTo == "":
			return repo.Errorf(repo.ErrConflict, "The tenant %q is not moving.", m.Tenant)
		case arrived != nil && arrived.ID == old.ID:
			if err := m.drop(ctx, m.To, m.From.cell); err != nil {
				return err
			}
		}
		return m.reopen(ctx, m.From)
	})
}

// committed reports whether the new cell has taken over.
func committed(old, arrived *tenantRecord) bool {
	return arrived.here() && (old == nil || old.ID == arrived.ID && !old.here() && old.Policy.MovingTo != "")
}

// alone gives work the tenant's record in each cell, while no other command moves it.
func (m *Move) alone(ctx context.Context, work func(ctx context.Context, old, arrived *tenantRecord) error) (err error) {
	if err := cmp.Or(repo.CheckName("cell", m.From.cell), repo.CheckName("cell", m.To.cell)); err != nil {
		return err
	}
	if m.From.cell == m.To.cell || m.From.dir.ClusterID() == m.To.dir.ClusterID() {
		return repo.Errorf(repo.ErrInvalid, "A move needs two cells, each with its own name and git directory.")
	}
	old, arrived, err := m.records(ctx)
	if err != nil {
		return err
	}
	err = repo.ErrLeaseLost
	m.From.dir.Lead(ctx, "move/"+cmp.Or(old, arrived).ID, func(ctx context.Context, _ repo.Lease) {
		if old, arrived, err = m.records(ctx); err == nil {
			err = work(ctx, old, arrived)
		}
	})
	return cmp.Or(context.Cause(ctx), err)
}

func (m *Move) records(ctx context.Context) (old, arrived *tenantRecord, err error) {
	from, _, err := m.From.records(ctx)
	to, _, toErr := m.To.records(ctx)
	if err = cmp.Or(err, toErr); err != nil {
		return nil, nil, err
	}
	old, arrived = from.tenants[m.Tenant], to.tenants[m.Tenant]
	switch {
	case old == nil && !arrived.here():
		err = repo.Errorf(repo.ErrNotFound, "The cell %s has no tenant %.80q. Check the name, and --git-dir.", m.From.cell, m.Tenant)
	case old != nil && old.Policy.MovingTo != "" && old.Policy.MovingTo != m.To.cell:
		err = repo.Errorf(repo.ErrConflict, "The tenant %q is moving to the cell %s. Finish or cancel that first.", m.Tenant, old.Policy.MovingTo)
	}
	return old, arrived, err
}

// check refuses, before anything changes, a move that could not be finished.
func (m *Move) check(ctx context.Context) (old *tenantRecord, renamed map[string]string, err error) {
	old, arrived, err := m.records(ctx)
	if err != nil {
		return nil, nil, err
	}
	from, to := m.From.latest.Load(), m.To.latest.Load()
	switch {
	case old.Policy.deleted():
		return nil, nil, repo.Errorf(repo.ErrConflict, "The tenant %q is deleted. Restore it first.", m.Tenant)
	case arrived != nil && arrived.ID == old.ID && arrived.Policy.State == Erasing: // what an earlier move has left
		if err := m.To.EraseDue(ctx); err != nil || to.mayChange() != nil {
			return nil, nil, cmp.Or(err, to.mayChange())
		}
		return m.check(ctx)
	case arrived == nil && !m.To.dir.NameIsFree(m.Tenant), arrived != nil && (arrived.ID != old.ID || arrived.Policy.MovingTo == ""):
		return nil, nil, m.nameTaken()
	case arrived != nil && old.Policy.MovingTo == "":
		return nil, nil, m.nameTaken()
	}
	_, renamed, err = m.matchUsers(old, from, to)
	return old, renamed, cmp.Or(err, from.mayChange(), to.mayChange())
}

func (m *Move) nameTaken() error {
	return repo.Errorf(repo.ErrExists, "The cell %s has a tenant or folder %q of its own. Delete and erase that first.", m.To.cell, m.Tenant)
}

func (m *Move) amend(ctx context.Context, in *Accounts, message string, decide func(*Policy) error) error {
	return in.change(ctx, system, func(e *edit) error {
		e.message = fmt.Sprintf(message, m.Tenant)
		_, err := in.revise(e, m.Tenant, decide)
		return err
	})
}

// copyOver takes the steps 1 to 5.
func (m *Move) copyOver(ctx context.Context) error {
	if _, _, err := m.check(ctx); err != nil {
		return err
	}
	if err := m.amend(ctx, m.From, "Begin to move tenant %s", func(p *Policy) error {
		p.Cell, p.MovingTo = "", m.To.cell
		return nil
	}); err != nil {
		return err
	}
	m.Say("%s is read-only.", m.Tenant)
	old, renamed, err := m.check(ctx)
	if err != nil {
		return err
	}
	carriage := repo.Carriage{
		From: m.From.dir, To: m.To.dir, Tenant: m.Tenant, TenantID: old.ID, Users: renamed, Leaving: m.Leaving,
		Copied: func(name repo.Name) { m.Say("Copied %s.", name) },
	}
	for _, step := range []func() error{
		func() error { return m.reserve(ctx, old) },
		func() error { return carriage.Repositories(ctx) },
		func() error { return m.carryLedger(ctx, carriage) },
		func() error { return carriage.Folder(ctx, m.From.audit.Path(old.ID)) },
		func() error { return m.Arrive(ctx, renamed) },
		func() error { return m.install(ctx, old) },
		func() error { return m.handOver(ctx, old, carriage) },
	} {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// reserve also stops the new cell from serving what an interrupted run has installed, since that is copied again.
func (m *Move) reserve(ctx context.Context, old *tenantRecord) error {
	return m.To.change(ctx, system, func(e *edit) error {
		for name, t := range e.tenants {
			if strings.EqualFold(name, m.Tenant) && t.ID != old.ID {
				return m.nameTaken()
			}
		}
		t := &tenantRecord{ID: old.ID, Name: old.Name, Policy: old.Policy, Members: map[string]Role{}}
		if t.Policy.Cell = m.From.cell; !reflect.DeepEqual(t, e.tenants[t.Name]) {
			e.message = "Make room for tenant " + t.Name
			e.putTenant(t)
		}
		return nil
	})
}

// carryLedger sets the copy's place in the control repository's history, which is another one there.
func (m *Move) carryLedger(ctx context.Context, carriage repo.Carriage) error {
	if err := cmp.Or(m.From.forward(ctx), m.To.forward(ctx)); err != nil {
		return err
	}
	if err := carriage.Ledger(ctx); err != nil {
		return err
	}
	control, err := m.To.dir.Snapshot(ctx, repo.Control)
	if err != nil {
		return err
	}
	return m.To.dir.Transact(ctx, m.Tenant, func(tx *repo.Tx) error {
		tx.Set(forwardedKey, control.Sequence())
		return nil
	})
}

func (m *Move) install(ctx context.Context, old *tenantRecord) error {
	var newcomers []*userRecord
	err := m.To.change(ctx, system, func(e *edit) (err error) {
		var renamed map[string]string
		if newcomers, renamed, err = m.matchUsers(old, m.From.latest.Load(), e.records); err != nil {
			return err
		}
		for _, u := range newcomers {
			e.putUser(u)
		}
		e.message = "Take tenant " + m.Tenant + " from the cell " + m.From.cell
		e.putTenant(old.withNames(renamed))
		return nil
	})
	for _, u := range newcomers {
		if err == nil && u.Identity == (Identity{}) {
			m.Say("The local user %s has an account there now, signs in as %[1]s@%s, and needs new tokens.", u.Name, m.To.cell)
		}
	}
	return err
}

func (m *Move) handOver(ctx context.Context, copied *tenantRecord, carriage repo.Carriage) error {
	m.Say("The cell %s has all of %s, and has verified it.", m.To.cell, m.Tenant)
	if !repo.Sleep(ctx, m.Settle) {
		return context.Cause(ctx)
	}
	// Stock git, or a call that was let in before the move, may have added something. The freeze stops only changes.
	if current, err := carriage.Current(ctx); !current {
		return cmp.Or(err, errChanged)
	}
	return m.From.change(ctx, system, func(e *edit) error {
		if !reflect.DeepEqual(e.tenants[m.Tenant], copied) {
			return errChanged
		}
		e.message = "Hand tenant " + m.Tenant + " to the cell " + m.To.cell
		_, err := m.From.revise(e, m.Tenant, func(p *Policy) error {
			p.Cell = m.To.cell
			return nil
		})
		return err
	})
}

// finish takes step 6.
func (m *Move) finish(ctx context.Context) error {
	m.Say("The cell %s serves %s.", m.To.cell, m.Tenant)
	old, arrived, err := m.records(ctx)
	if err == nil && arrived.Policy.MovingTo == m.To.cell {
		err = m.reopen(ctx, m.To)
	}
	if err != nil || old == nil {
		return err
	}
	m.Say("It takes changes again.")
	return m.drop(ctx, m.From, m.To.cell)
}

func (m *Move) reopen(ctx context.Context, in *Accounts) error {
	if err := in.dir.Freeze(ctx, m.Tenant, false); err != nil {
		return err
	}
	return m.amend(ctx, in, "End the move of tenant %s", func(p *Policy) error {
		p.MovingTo = ""
		return nil
	})
}

// drop erases one cell's copy, as another has the tenant.
func (m *Move) drop(ctx context.Context, in *Accounts, other string) error {
	if err := m.amend(ctx, in, "Erase this cell's copy of tenant %s", func(p *Policy) error {
		p.State, p.Cell = Erasing, other
		return nil
	}); err != nil {
		return err
	}
	return in.EraseDue(ctx)
}
