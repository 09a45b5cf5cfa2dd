package subscription

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	leaseName = "webhooks"
	// The cluster's ledger lists the tenants that may have webhooks, each with
	// a token that is new whenever they change. So no other tenant is ever read.
	rosterKey = "webhooks/"
	// A tenant stays on the roster this long without a webhook, in case one is being made.
	rosterGrace = 2 * repo.Deadline
)

type enlistment struct {
	Token string    `json:"token"`
	Time  time.Time `json:"time"`
}

func enlistmentOf(es repo.Entries, of string) (e enlistment) {
	_, _ = es.Get(rosterKey+of, &e) // only enlist writes them
	return e
}

func (s *Service) enlist(ctx context.Context, of string) error {
	return s.cfg.Dir.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error {
		tx.Set(rosterKey+of, enlistment{newToken(), tx.Now})
		return nil
	})
}

// nudge has the node that delivers look at a tenant's webhooks again.
func (s *Service) nudge(ctx context.Context, of string) {
	_ = s.enlist(context.WithoutCancel(ctx), of) // it keeps looking during the grace anyway
}

// watchRoster calls each with the cluster's ledger, whenever that may have changed,
// until each returns false. It reports whether that is why it ended.
func (s *Service) watchRoster(ctx context.Context, each func(es repo.Entries, tenants []string) bool) bool {
	for {
		heads, _ := s.cfg.Hub.Heads(ctx, repo.NoTenant, time.Time{}) // it fails only when ctx ends
		for _, ledger := range heads.Journals {
			if es := ledger.Entries(); !each(es, slices.Collect(es.Keys(rosterKey))) {
				return true
			}
		}
		if !s.cfg.Hub.Await(ctx, heads) {
			return false
		}
	}
}

// standBy contends for the lease for as long as there are webhooks.
func (s *Service) standBy(ctx context.Context) {
	for s.watchRoster(ctx, func(_ repo.Entries, tenants []string) bool { return len(tenants) == 0 }) && ctx.Err() == nil {
		needed, stop := context.WithCancel(ctx)
		go func() {
			defer stop()
			s.watchRoster(needed, func(_ repo.Entries, tenants []string) bool { return len(tenants) > 0 })
		}()
		s.cfg.Dir.Lead(needed, leaseName, s.dispatch)
		stop()
		select {
		case <-s.cfg.Hub.Done():
			return
		default:
		}
	}
}

// dispatch gives each webhook a goroutine, so that none waits for another's receiver.
func (s *Service) dispatch(ctx context.Context, lease repo.Lease) {
	s.cfg.Log.Info("this node now delivers the webhooks")
	var workers sync.WaitGroup
	var running sync.Map // by the subscription's id
	defer workers.Wait()
	settled := map[string]string{} // by tenant, the token for which all its webhooks were started
	s.watchRoster(ctx, func(roster repo.Entries, tenants []string) bool {
		for _, of := range tenants {
			listed := enlistmentOf(roster, of)
			if settled[of] == listed.Token {
				continue
			}
			old := s.cfg.Dir.Now().Sub(listed.Time).Abs() > rosterGrace
			webhooks, err := s.webhooks(ctx, of)
			for _, rec := range webhooks {
				if _, has := running.LoadOrStore(rec.ID, true); !has {
					workers.Go(func() {
						defer running.Delete(rec.ID)
						s.push(ctx, of, rec, lease.Fence)
					})
				}
			}
			if old && len(webhooks) > 0 {
				settled[of] = listed.Token
			} else if old && err == nil {
				s.strikeOff(ctx, of, listed)
			}
		}
		return true
	})
}

func (s *Service) webhooks(ctx context.Context, of string) ([]record, error) {
	ledger, err := s.cfg.Dir.Ledger(ctx, of)
	if errors.Is(err, repo.ErrNotFound) { // the tenant is erased
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	all, err := loadAll(ledger.Entries())
	return slices.DeleteFunc(all, func(rec record) bool { return !rec.webhook() }), err
}

func (s *Service) strikeOff(ctx context.Context, of string, listed enlistment) {
	_ = s.cfg.Dir.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error { // the next round tries again
		if enlistmentOf(tx.Entries, of).Token == listed.Token {
			tx.Delete(rosterKey + of)
		}
		return nil
	})
}
