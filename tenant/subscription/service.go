// Package subscription delivers a tenant's events durably to other systems.
//
// A subscription is a filter, an owner and a position in each of the tenant's
// journals, kept in its ledger. No event is copied, so one that nobody reads
// costs nothing more as it falls behind. Its owner pulls and acknowledges through
// any node. A webhook is a subscription that the node with the lease pushes.
//
// Each journal's events come in order and at least once. Only a rewind moves a
// position back. An event is given only if the owner may read it at that moment.
package subscription

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/topic"
	"github.com/cairnrepo/cairn/watch"
)

const closePatience = 3 * time.Second

// Config is what a Service works on.
type Config struct {
	Dir      *repo.Directory
	Hub      *watch.Hub
	Accounts *tenant.Accounts
	Topics   *topic.Registry
	// Guard decides where webhooks may go.
	Guard outbound.Guard
	Log   *slog.Logger
}

// Service is one node's part in all subscriptions.
type Service struct {
	cfg    Config
	client *http.Client
	pages  *pages
	stop   context.CancelFunc
	ended  chan struct{}
}

// Name names a subscription. Its Tenant is repo.NoTenant for the events of none.
type Name struct{ Tenant, Name string }

// Start returns a service that takes its turn at delivering webhooks.
func Start(cfg Config) *Service {
	ctx, stop := context.WithCancel(context.Background())
	s := &Service{cfg: cfg, client: newClient(cfg.Guard), pages: newPages(), stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		s.standBy(ctx)
	}()
	return s
}

// Close leaves the webhooks to another node.
func (s *Service) Close() {
	s.stop()
	select {
	case <-s.ended:
	case <-time.After(closePatience): // the lease then expires
	}
}

// derive returns 32 bytes that only the cluster's nodes can compute.
func (s *Service) derive(purpose string, from ...string) []byte {
	mac := hmac.New(sha256.New, s.cfg.Dir.Secret())
	_, _ = fmt.Fprintf(mac, "subscription %s %q", purpose, from) // a hash takes every write
	return mac.Sum(nil)
}

// mustAdminister fails unless the caller is in charge of all of a tenant's subscriptions.
func mustAdminister(ctx context.Context, caller *tenant.Caller, of string) error {
	if of == repo.NoTenant {
		return caller.MustOperate()
	}
	_, err := caller.Enter(ctx, of, tenant.Admin)
	return err
}

// mayOwn fails unless the caller may have a subscription, or a webhook, in a tenant.
func (s *Service) mayOwn(ctx context.Context, caller *tenant.Caller, of string, webhook bool) error {
	if err := s.cfg.Topics.MayFollow(ctx, caller, of); err != nil || !webhook {
		return err
	}
	return mustAdminister(ctx, caller, of)
}

// owner returns a subscription's owner as they are now, or fails if it has to stop.
func (s *Service) owner(ctx context.Context, of string, rec record) (*tenant.Caller, error) {
	caller, err := s.cfg.Accounts.OnBehalfOf(ctx, rec.Owner)
	if err != nil {
		return nil, err
	}
	return caller, s.mayOwn(ctx, caller, of, rec.webhook())
}

// find returns a subscription, and the ledger that has it, to its owner or an admin.
func (s *Service) find(ctx context.Context, caller *tenant.Caller, name Name) (record, *repo.Snapshot, error) {
	if err := s.mayOwn(ctx, caller, name.Tenant, false); err != nil {
		return record{}, nil, err
	}
	ledger, err := s.cfg.Dir.Ledger(ctx, name.Tenant)
	if err != nil {
		return record{}, nil, err
	}
	rec, err := load(ledger.Entries(), name.Name)
	if err == nil && rec.Owner != caller.User().Name && mustAdminister(ctx, caller, name.Tenant) != nil {
		err = repo.Errorf(repo.ErrForbidden, "The subscription %q is another user's. Make your own under another name.", rec.Name)
	}
	return rec, ledger, err
}

// update changes a subscription, unless it has been deleted since it was read.
func (s *Service) update(ctx context.Context, of string, read record, change func(*repo.Tx, *record) error) error {
	return s.cfg.Dir.Transact(ctx, of, func(tx *repo.Tx) error {
		rec, err := read.reload(tx.Entries)
		if err == nil {
			err = change(tx, &rec)
		}
		tx.Set(recordKey+rec.Name, rec)
		return err
	})
}
