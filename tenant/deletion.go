package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// DefaultRestoreWindow is how long a deleted tenant can be restored, unless the server says otherwise.
const DefaultRestoreWindow = 7 * 24 * time.Hour

const eraseEvery = 5 * time.Second

// DeleteTenant takes a tenant from its members at once, for an operator. Its data and
// its name stay for the window. Deleting it again changes nothing.
func (c *Caller) DeleteTenant(ctx context.Context, tenant string, window time.Duration) (Tenant, error) {
	return c.changePolicy(ctx, tenant, "Delete tenant "+tenant, func(p *Policy) error {
		if p.deleted() {
			return nil
		}
		if p.MovingTo != "" {
			return repo.Errorf(repo.ErrConflict, "The tenant %q is moving to the cell %q. Finish or cancel that first.", tenant, p.MovingTo)
		}
		p.State, p.RestoresTo, p.EraseAfter = Deleted, p.State, c.accounts.dir.Now().Add(window).UTC().Truncate(time.Second)
		return nil
	})
}

// RestoreTenant brings a deleted tenant back as it was, for an operator.
func (c *Caller) RestoreTenant(ctx context.Context, tenant string) (Tenant, error) {
	return c.changePolicy(ctx, tenant, "Restore tenant "+tenant, func(p *Policy) error {
		switch p.State {
		case Erasing:
			return repo.Errorf(repo.ErrConflict, "The tenant %q is being erased. Only a backup can bring it back.", tenant)
		case Deleted:
			p.State, p.RestoresTo, p.EraseAfter = cmp.Or(p.RestoresTo, Suspended), "", time.Time{}
			return nil
		}
		return repo.Errorf(repo.ErrConflict, "The tenant %q is not deleted.", tenant)
	})
}

// EraseTenant ends a deleted tenant's window, for an operator. A node removes its data within moments.
func (c *Caller) EraseTenant(ctx context.Context, tenant string) (Tenant, error) {
	defer func() {
		select {
		case c.accounts.eraseNow <- struct{}{}:
		default:
		}
	}()
	return c.changePolicy(ctx, tenant, "Erase tenant "+tenant, func(p *Policy) error {
		if !p.deleted() {
			return repo.Errorf(repo.ErrConflict, "The tenant %q is not deleted. Delete it first.", tenant)
		}
		p.State = Erasing
		return nil
	})
}

// KeepErasing calls EraseDue now and then until ctx ends.
func (a *Accounts) KeepErasing(ctx context.Context, log *slog.Logger) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-a.eraseNow:
		case <-time.After(eraseEvery):
		}
		current, _, err := a.records(ctx)
		if err != nil || len(a.due(current)) == 0 {
			continue
		}
		a.dir.Lead(ctx, "erase", func(ctx context.Context, _ repo.Lease) { err = a.EraseDue(ctx) })
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot erase a deleted tenant, and will try again", "error", err)
		}
		failing = err != nil
	}
}

// due lists the deleted tenants whose window is over. There are none while the cluster is read-only.
func (a *Accounts) due(r *records) (due []*tenantRecord) {
	for _, name := range r.index().deleted {
		if t := r.tenants[name]; r.mayChange() == nil && a.isDue(t) {
			due = append(due, t)
		}
	}
	return due
}

func (a *Accounts) isDue(t *tenantRecord) bool {
	return t.Policy.State == Erasing || t.Policy.State == Deleted && !a.dir.Now().Before(t.Policy.EraseAfter)
}

// EraseDue removes the data and then the record of each deleted tenant whose window
// is over. It may stop at any point, and run on several nodes at once.
func (a *Accounts) EraseDue(ctx context.Context) error {
	current, _, err := a.records(ctx)
	if err != nil {
		return err
	}
	for _, t := range a.due(current) {
		if failure := a.erase(ctx, *t); failure != nil && !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, fmt.Errorf("%s: %w", t.Name, failure))
		}
	}
	return err
}

var errOvertaken = errors.New("the tenant has been restored, or another node is erasing it")

// erase keeps one rule: a record's grave is gone before the record is removed or gets another.
func (a *Accounts) erase(ctx context.Context, t tenantRecord) error {
	unchanged := func(e *edit) (*tenantRecord, error) {
		now := e.tenants[t.Name]
		if now == nil || now.ID != t.ID || now.Grave != t.Grave || !a.isDue(now) {
			return nil, errOvertaken
		}
		copied := *now
		return &copied, nil
	}
	if dug, err := a.dir.HasGrave(t.Grave); err != nil {
		return err
	} else if !dug {
		grave, err := a.dir.DigGrave()
		if err != nil {
			return err
		}
		if err := a.change(ctx, system, func(e *edit) error {
			now, err := unchanged(e)
			if err != nil {
				return err
			}
			if now.Grave = grave; now.Policy.State != Erasing {
				now.Policy.State = Erasing
				now.Policy.Revision++
			}
			e.message = "Begin to erase tenant " + t.Name
			e.putTenant(now)
			return nil
		}); err != nil {
			return err
		}
		t.Grave = grave
	}
	for _, step := range []func() error{
		func() error { return a.forward(ctx) }, // or its last events could go to a new tenant of that name
		func() error {
			return a.dir.EraseBlocks(ctx, t.Name, t.ID, func() error { return a.dir.Bury(t.Name, t.Grave) })
		},
		func() error { return a.dir.FillGrave(t.Grave) },
		func() error { return a.audit.Drop(t.ID) },
		func() error {
			return a.change(ctx, system, func(e *edit) error {
				e.message = "Remove tenant " + t.Name
				e.remove(tenantsFolder, t.Name)
				_, err := unchanged(e)
				return err
			})
		},
		func() error { return a.audit.Drop(t.ID) }, // what was written meanwhile
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
