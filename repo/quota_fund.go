package repo

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/repo/journal"
)

// tenantPatience is how long the tenant's lock, or a turn in another of its repositories, is waited for.
const tenantPatience = 2500 * time.Millisecond

// enqueueFunded is enqueue, and finds room for a job that the allowance does not cover.
func (r *Repo) enqueueFunded(ctx context.Context, j *job) error {
	err := r.enqueue(ctx, j)
	short, isShort := errors.AsType[shortfall](err)
	if !isShort {
		return err
	}
	funding, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()
	for try := 0; isShort; try++ {
		if funding.Err() != nil {
			return errNoRoomYet
		}
		time.Sleep(rand.N(min(time.Duration(try)*time.Millisecond, maxRetryWait) + 1)) //nolint:gosec // it only parts two racers
		var unlock func()
		if j.ticket, unlock, err = r.fund(funding, short.bill); err == nil {
			err = r.enqueue(ctx, j)
		}
		unlock()
		short, isShort = errors.AsType[shortfall](err)
	}
	return err
}

var errNoRoomYet = Errorf(ErrBusy, "Nothing was saved, because other changes are holding the last of the tenant's room. Try again.")

// fund returns a ticket for a bill, or none if the allowance covers it by now. The caller
// uses it and then unlocks, also after an error.
//
// The tenant's lock only gives turns. Safety comes from the order: a repository first says in
// its journal what it wants, and then looks at all the others. Of two that race, one sees the other.
func (r *Repo) fund(ctx context.Context, b bill) (_ *ticket, unlock func(), err error) {
	a, unlock := r.account(), func() {}
	covered := func() bool {
		terms := r.terms()
		return terms.MaxRetainedBytes == 0 || a.spendable(r.Latest().state.Quota.Allowance, terms) >= b.bytes
	}
	if asked := uptime(); r.Latest().state.Quota.Left >= b.bytes { // the look may be all that is missing
		a.looking.Lock()
		if err := a.lookOutside(ctx, asked); err != nil || covered() {
			return nil, unlock, err
		}
	}
	if unlock, err = a.lock(ctx); err != nil {
		return nil, unlock, err
	}
	if err := r.Refresh(ctx); err != nil || covered() {
		unlock()
		return nil, func() {}, err
	}
	held, err := r.reserve(ctx, b)
	return held, unlock, err
}

// lock waits for this node's turn among those who look for room, but not for a frozen node.
func (a *account) lock(ctx context.Context) (unlock func(), _ error) {
	defer fair.Wait(ctx)(0)
	select {
	case a.funding <- struct{}{}:
	case <-ctx.Done():
		return func() {}, errNoRoomYet
	}
	lock := newFileLock(a.dir.quotaPath(a.tenant, "lock"))
	ctx, cancel := context.WithTimeout(ctx, tenantPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); disk.Gone(err) && disk.Mkdir(filepath.Dir(lock.Path())) == nil {
		_, _ = lock.TryLockContext(ctx, time.Millisecond) // it is safe to go on without
	}
	return func() {
		_ = lock.Unlock() // others wait for it only so long
		<-a.funding
	}, nil
}

// room is a count, with the allowances that may add to it.
type room struct {
	count
	terms   Terms
	holders []*Snapshot
	// left is what stays under the ceiling once the bill is paid, and free what no allowance has of that.
	left, free int64
}

// measure fails if the bill does not fit beside what the tenant has for certain. Allowances never refuse it.
func (r *Repo) measure(ctx context.Context, b bill) (m room, err error) {
	// The ledger has the allowance of an import, and so comes before the repository that the import makes.
	if m.holders, err = r.dir.lookAt(ctx, []string{ledgerName(r.name.Owner()).home()}); err != nil {
		return m, err
	}
	m.terms = r.terms()
	if m.count, err = r.account().count(ctx, b.cost); err != nil {
		return m, err
	}
	if m.left = m.terms.MaxRetainedBytes - m.total - m.asked; m.left < 0 && m.asked > 0 && m.terms.MaxRetainedBytes > 0 {
		return m, errOverQuota(m.terms, m.total, m.asked)
	}
	// The repository's own allowance is about to be replaced.
	m.holders = slices.DeleteFunc(append(m.holders, m.repos...), func(s *Snapshot) bool { return s.allowed() == 0 || s.ID() == r.Latest().ID() })
	m.free = m.left
	for _, s := range m.holders {
		m.free -= s.allowed()
	}
	return m, nil
}

func (s *Snapshot) allowed() int64 { return s.state.Quota.Bytes() }

// reserve fails with a shortfall if others were quicker.
func (r *Repo) reserve(ctx context.Context, b bill) (*ticket, error) {
	m, err := r.measure(ctx, b)
	if err != nil {
		return nil, err
	}
	// Shares shrink as more repositories have one, so that they seldom take them from each other.
	share := max(m.left, 0) / int64(4*(len(m.holders)+1))
	if m.left >= 0 {
		m.recall(ctx, share)
	}
	held := &ticket{id: disk.UniqueName(), paid: b}
	// It wants the whole bill, since a purge may take away the contents that make it cheaper.
	if err := r.allow(ctx, journal.Allowance{Ticket: held.id, Wanted: b.bytes + share}); errors.Is(err, ErrOutcomeUnknown) {
		return nil, errNoRoomYet // the job itself has done nothing
	} else if err != nil {
		return nil, err
	}
	if m, err = r.measure(ctx, b); err != nil {
		return nil, err
	} else if m.free < 0 && m.asked > 0 {
		return nil, shortfall{b}
	}
	held.next = journal.Allowance{Left: min(share, max(m.free, 0)), Basis: journal.Basis{Revision: m.terms.Revision, Outside: m.outside}}
	return held, nil
}

// recall ends other repositories' allowances, the largest first, until some bytes are free.
// That takes a turn in each, which also fences off a writer that has stopped in one.
func (m *room) recall(ctx context.Context, wanted int64) {
	slices.SortFunc(m.holders, func(a, b *Snapshot) int { return cmp.Compare(b.allowed(), a.allowed()) })
	for _, s := range m.holders {
		if m.free >= wanted {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, tenantPatience)
		if s.repo.allow(ctx, journal.Allowance{}) == nil {
			m.free += s.allowed()
		}
		cancel()
	}
}

func (r *Repo) allow(ctx context.Context, allowance journal.Allowance) error {
	return r.enqueue(ctx, &job{plan: func(t *turn) error {
		t.setAllowance(allowance)
		return nil
	}})
}
