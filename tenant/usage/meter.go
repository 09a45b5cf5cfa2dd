// Package usage keeps what each tenant has used, by the hour and by the day, in its ledger.
//
// Each node adds its own counts now and then, so a node that is killed loses
// its last ones. A tenant that does nothing costs nothing.
package usage

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/admission"
)

const (
	storeEvery = time.Minute
	// With so many busy tenants that storing takes long, the pause is this many times as long.
	pauseFactor   = 20
	closePatience = time.Second
)

// Meter is one node's part in all tenants' usage.
type Meter struct {
	dir      *repo.Directory
	accounts *tenant.Accounts
	drain    func() map[string]admission.Usage

	mu       sync.Mutex
	unstored map[string]entry // by the tenant's id
}

// NewMeter returns a meter for what drain reports, by the tenants' ids, since its last call.
func NewMeter(dir *repo.Directory, accounts *tenant.Accounts, drain func() map[string]admission.Usage) *Meter {
	return &Meter{dir: dir, accounts: accounts, drain: drain, unstored: map[string]entry{}}
}

// Start stores the counts now and then. Its result ends that, and stores them once more.
func (m *Meter) Start(log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for pause := storeEvery; repo.Sleep(ctx, pause); {
			began := time.Now()
			if err := m.store(ctx, true); err != nil && ctx.Err() == nil {
				log.Warn("cannot store tenants' usage", "error", err)
			}
			pause = max(storeEvery, min(pauseFactor*time.Since(began), time.Hour/2))
		}
	}()
	return func() {
		cancel()
		ctx, cancel := context.WithTimeout(context.Background(), closePatience)
		defer cancel()
		stored := make(chan struct{})
		go func() {
			defer close(stored)
			_ = m.store(ctx, false) // the charts then lack this node's last minutes
		}()
		select {
		case <-stored:
		case <-ctx.Done(): // storage that hangs must not keep the node from stopping
		}
	}
}

// collect takes the latest counts. The caller holds the mutex.
func (m *Meter) collect() {
	for id, used := range m.drain() {
		m.unstored[id] = m.unstored[id].plus(entryOf(used))
	}
}

// store adds the counts to the ledgers and, if it may take the time, what each of those tenants retains.
func (m *Meter) store(ctx context.Context, measure bool) (first error) {
	m.mu.Lock()
	m.collect()
	ids := slices.Collect(maps.Keys(m.unstored))
	m.mu.Unlock()
	for _, id := range ids {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		m.mu.Lock()
		e := m.unstored[id]
		delete(m.unstored, id)
		m.mu.Unlock()
		err := m.storeOne(ctx, id, e, measure)
		if err == nil || errors.Is(err, repo.ErrNotFound) || errors.Is(err, repo.ErrOutcomeUnknown) {
			continue // too little is better than twice as much
		}
		m.mu.Lock()
		m.unstored[id] = e.plus(m.unstored[id])
		m.mu.Unlock()
		if first == nil && !errors.Is(err, tenant.ErrReadOnly) {
			first = err
		}
	}
	return first
}

func (m *Meter) storeOne(ctx context.Context, id string, e entry, measure bool) error {
	name, err := m.accounts.Writable(ctx, id)
	if err != nil {
		return err
	}
	ledger, err := m.dir.Ledger(ctx, name)
	if err != nil {
		return err
	}
	// Measuring looks at each repository, so a tenant that only reads is measured once an hour.
	if measure && (e.BytesIn > 0 || hourly.get(ledger.Entries(), hourly.stamp(m.dir.Now())).Retained == nil) {
		if retained, err := m.dir.Retained(ctx, name); err == nil { // the counts are worth having without it
			e.Retained = &retained
		}
	}
	return m.dir.Transact(ctx, name, func(tx *repo.Tx) error {
		if m.dir.LatestTerms(name).TenantID != id {
			return repo.ErrNotFound
		}
		hourly.add(tx, e)
		daily.add(tx, e)
		return nil
	})
}

// History is a tenant's usage up to now, oldest first.
type History struct {
	StepSeconds int     `json:"step_seconds"`
	Points      []Point `json:"points"`
}

// History returns up to MaxDays of a tenant's usage, for its admins: a week or less by the hour, and more by the day.
func (m *Meter) History(ctx context.Context, caller *tenant.Caller, name string, days int) (History, error) {
	t, err := caller.Manage(ctx, name, tenant.Admin)
	if err != nil {
		return History{}, err
	}
	ledger, err := m.dir.Ledger(ctx, name)
	if err != nil {
		return History{}, err
	}
	m.mu.Lock()
	m.collect()
	unstored := m.unstored[t.ID]
	m.mu.Unlock()
	retained, err := m.dir.Retained(ctx, name)
	if err != nil {
		return History{}, err
	}
	unstored.Retained = &retained
	s, span := daily, time.Duration(days)*day
	if span <= hourly.life {
		s = hourly
	}
	return History{int(s.step.Seconds()), s.points(ledger.Entries(), m.dir.Now(), span, unstored)}, nil
}
