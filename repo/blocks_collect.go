package repo

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/lfs"
)

const (
	// DefaultBlockWindow is how long packs stay in quarantine before they can be purged.
	DefaultBlockWindow = 7 * 24 * time.Hour
	// A call waits this long for its step, and then answers with a receipt that is still being worked on.
	stepPatience = 10 * time.Second
)

// collection is one step of a receipt, made under the lease that allows one at a time.
type collection struct {
	Receipt
	dir   *Directory
	lease Lease
}

// Collect puts into quarantine the packs that no repository needs, of one domain or, if
// that is empty, of all. Until it ends, no tenant can join or leave those domains.
func (d *Directory) Collect(ctx context.Context, domain string, window time.Duration, actor string) (Receipt, error) {
	if window < 0 {
		return Receipt{}, Errorf(ErrInvalid, "The restore window cannot be negative. Give its length in seconds, or 0.")
	}
	if domain != "" {
		if members, err := d.membership(ctx); err != nil {
			return Receipt{}, err
		} else if members[domain] == nil {
			return Receipt{}, Errorf(ErrNotFound, "There is no domain %.80q. Choose one that cairn blocks domains lists.", domain)
		}
	}
	id := newID()
	return d.step(ctx, actor, (*collection).quarantine, func(tx *Tx) (Receipt, error) {
		r := Receipt{ID: id, State: stateCollecting, Domain: domain, Actor: actor, Time: tx.Now, Until: tx.Now.Add(window), Domains: []CollectedDomain{}}
		return r, tx.dropOldReceipts()
	})
}

// RestoreBlocks takes a receipt's packs out of quarantine.
func (d *Directory) RestoreBlocks(ctx context.Context, id, actor string) (Receipt, error) {
	return d.step(ctx, actor, (*collection).restore, func(tx *Tx) (Receipt, error) { return tx.reopen(id, stateRestoring, tx.Now) })
}

// PurgeBlocks deletes a receipt's packs, once its restore window has ended. It
// marks once more, and brings back those that a repository needs by now.
func (d *Directory) PurgeBlocks(ctx context.Context, id, actor string) (Receipt, error) {
	early := collection{dir: d}
	begin := func(tx *Tx) (Receipt, error) {
		r, err := tx.reopen(id, statePurging, tx.Now)
		if early.ID != "" {
			r.Restored, r.Deleted = early.Restored, early.Deleted
		}
		return r, err
	}
	r, err := d.step(ctx, actor, (*collection).purge, begin)
	if err == nil || !errors.Is(Explain(err), ErrDiskFull) {
		return r, err
	}
	// A purge is how a full disk is freed, so it comes before its record. It is safe without the lease.
	s, err := d.Ledger(ctx, NoTenant)
	if err == nil {
		early.Receipt, err = s.Entries().reopen(id, statePurging, d.Now())
	}
	if err == nil {
		_, err = early.purge(ctx)
	}
	if err != nil {
		return Receipt{}, err
	}
	return d.step(ctx, actor, (*collection).purge, begin)
}

// reopen returns a receipt in the state of its next step, if it may take that.
func (es Entries) reopen(id, state string, now time.Time) (Receipt, error) {
	r, err := es.receipt(id, now)
	switch {
	case err != nil:
	case r.State != stateQuarantined:
		err = Errorf(ErrConflict, "The receipt %s is %s. Only one that is quarantined can be restored or purged.", id, r.State)
	case state == statePurging && now.Before(r.Until):
		err = Errorf(ErrConflict, "The restore window of %s lasts until %s. Purge it then, or restore it and collect with a shorter window.", id, r.Until.UTC().Format(time.RFC3339))
	}
	r.State, r.Error = state, ""
	return r, err
}

// step takes the lease together with what begin returns, and works in the background, so that a caller who hangs up does not stop it.
func (d *Directory) step(ctx context.Context, actor string, work func(*collection, context.Context) (topic string, err error), begin func(*Tx) (Receipt, error)) (Receipt, error) {
	c, claim := &collection{dir: d}, newID()
	err := d.Transact(context.WithoutCancel(ctx), NoTenant, func(tx *Tx) (err error) {
		if other, _ := tx.receipt(tx.workedOn(tx.Now), tx.Now); other.busy() {
			return Errorf(ErrConflict, "The node %s is %s, for the receipt %s. Try again when that has ended.", tx.Lease(collectLease).Node, other.State, other.ID)
		}
		if c.Receipt, err = begin(tx); err == nil {
			c.lease = d.takeLease(tx, collectLease, c.ID+"/"+claim)
			tx.Set(receiptKey+c.ID, c.Receipt)
		}
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	id, ended := c.ID, make(chan struct{})
	d.spawn(func() {
		defer close(ended)
		d.holdLease(d.closing, c.lease, func(ctx context.Context, _ Lease) {
			topic, err := work(c, ctx)
			if err != nil {
				d.log.Warn("cannot collect blocks", "receipt", id, "state", c.State, "error", err, "cause", Explain(err).Cause)
				topic = ""
				c.fail(Explain(err).Text)
			} else if c.State == statePurged || c.State == stateRestored {
				c.ClosedBy = actor
			}
			if err := c.record(ctx, topic, actor); err != nil {
				d.log.Warn("cannot finish a receipt", "receipt", id, "error", err)
			}
		})
	})
	select {
	case <-ended:
	case <-ctx.Done():
	case <-time.After(stepPatience):
	}
	return d.Receipt(ctx, id)
}

// record stores the receipt, with an event if there is a topic.
func (c *collection) record(ctx context.Context, topic, actor string) error {
	r := c.Receipt
	return c.dir.Transact(ctx, NoTenant, func(tx *Tx) error {
		if tx.Set(receiptKey+r.ID, r); topic != "" {
			tx.Emit(topic, actor, r)
		}
		return c.lease.Check(tx)
	})
}

func (c *collection) members(ctx context.Context) (map[string][]string, error) {
	members, err := c.dir.membership(ctx)
	maps.DeleteFunc(members, func(domain string, _ []string) bool { return !c.freezes(domain) })
	return members, err
}

func (c *collection) quarantine(ctx context.Context) (topic string, err error) {
	d := c.dir
	frozen, err := c.members(ctx)
	if err != nil {
		return "", err
	}
	domains := slices.Sorted(maps.Keys(frozen))
	if err := c.adoptStrays(ctx, domains); err != nil {
		return "", err
	}
	packs, err := d.stores().Stored(ctx, domains...)
	for range 2 { // the second time finds the records of uploads whose packs had just come
		if err == nil {
			packs, err = d.unmarked(ctx, packs)
		}
	}
	if err != nil || len(packs) == 0 {
		c.State = stateEmpty
		return "", err
	}
	members, err := c.members(ctx)
	if err != nil {
		return "", err
	}
	var parts []CollectedDomain
	for _, p := range packs { // they come by domain
		if len(parts) == 0 || parts[len(parts)-1].Name != p.Store {
			if !slices.Equal(frozen[p.Store], members[p.Store]) { // by a change that was under way before the freeze
				return "", Errorf(ErrConflict, "The members of %s changed while it was marked, so nothing was moved. Collect again.", p.Store)
			}
			parts = append(parts, CollectedDomain{Name: p.Store, Members: frozen[p.Store]})
		}
		parts[len(parts)-1].Quarantined.Add(p)
	}
	c.Domains = parts
	c.Quarantined.Add(packs...)
	// The window starts now. The receipt comes first, so that no crash leaves packs in quarantine without one.
	c.Until = d.Now().Add(c.Until.Sub(c.Time))
	if err := c.record(ctx, "", ""); err != nil {
		return "", err
	}
	c.State = stateQuarantined
	return TopicCollectQuarantine, d.stores().Quarantine(ctx, packs, c.ID)
}

// adoptStrays brings back the packs in quarantine that have no open receipt, as a backup or a frozen node can leave them.
func (c *collection) adoptStrays(ctx context.Context, domains []string) error {
	receipts, err := c.dir.Receipts(ctx)
	if err != nil {
		return err
	}
	open := map[string]bool{}
	for _, r := range receipts {
		open[r.ID] = r.open()
	}
	packs, err := c.dir.stores().Quarantined(ctx, domains...)
	if err == nil {
		_, _, err = c.dir.stores().Release(ctx, slices.DeleteFunc(packs, func(p lfs.Pack) bool { return open[p.Receipt] }), spareAll)
	}
	return err
}

func spareAll(lfs.Pack) bool { return false }

// packs lists those that the receipt has in quarantine.
func (c *collection) packs(ctx context.Context) ([]lfs.Pack, error) {
	var domains []string
	for _, part := range c.Domains {
		domains = append(domains, part.Name)
	}
	packs, err := c.dir.stores().Quarantined(ctx, domains...)
	return slices.DeleteFunc(packs, func(p lfs.Pack) bool { return p.Receipt != c.ID }), err
}

func (c *collection) restore(ctx context.Context) (topic string, err error) {
	packs, err := c.packs(ctx)
	if err == nil {
		err = c.count(c.dir.stores().Release(ctx, packs, spareAll))
	}
	c.State = stateRestored
	return TopicCollectRestore, err
}

func (c *collection) purge(ctx context.Context) (topic string, err error) {
	packs, err := c.packs(ctx)
	if err == nil {
		err = c.count(c.dir.deleteUnmarked(ctx, packs))
	}
	c.State = statePurged
	return TopicCollectPurge, err
}

// count adds to what earlier tries did.
func (c *collection) count(restored, deleted lfs.Tally, err error) error {
	c.Restored, c.Deleted = c.Restored.Plus(restored), c.Deleted.Plus(deleted)
	return err
}

// unmarked reads all records, and returns the packs that none needs.
func (d *Directory) unmarked(ctx context.Context, packs []lfs.Pack) ([]lfs.Pack, error) {
	if len(packs) == 0 {
		return nil, nil
	}
	marks, err := d.markBlocks(ctx, packs)
	return slices.DeleteFunc(packs, marks.Has), err
}

// deleteUnmarked reads all records, deletes the packs in quarantine that none needs, and brings back the others.
func (d *Directory) deleteUnmarked(ctx context.Context, packs []lfs.Pack) (restored, deleted lfs.Tally, err error) {
	if len(packs) == 0 {
		return restored, deleted, nil
	}
	marks, err := d.markBlocks(ctx, packs)
	if err != nil {
		return restored, deleted, err
	}
	return d.stores().Release(ctx, packs, func(p lfs.Pack) bool { return !marks.Has(p) })
}
