package subscription

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

// The most that a tenant, or one owner in it, can have.
const (
	MaxSubscriptions = 1000
	MaxOwned         = 200
	MaxWebhooks      = 100
)

// Definition says what a subscription is to be.
type Definition struct {
	Topics []string `json:"topics"`
	// URL makes it a webhook.
	URL string `json:"url"`
	// NewSecret replaces a webhook's secret.
	NewSecret bool `json:"new_secret"`
	// TakeOver makes an admin the owner of another user's subscription.
	TakeOver bool `json:"take_over"`
}

func (s *Service) check(ctx context.Context, caller *tenant.Caller, name Name, def Definition) error {
	err := cmp.Or(s.mayOwn(ctx, caller, name.Tenant, def.URL != "" || def.TakeOver), repo.CheckName("subscription", name.Name))
	if err != nil {
		return err
	}
	if len(def.Topics) == 0 {
		return repo.Errorf(repo.ErrInvalid, `Name the topics, as in {"topics":["cairn.content.file.>"]}. cairn.> stands for all.`)
	}
	if _, err := watch.ParseFilter(def.Topics...); err != nil || def.URL == "" {
		return err
	}
	return s.checkURL(ctx, def.URL)
}

// Put makes a subscription that starts now, or changes one and keeps its position.
// The status has a webhook's secret if that is new.
func (s *Service) Put(ctx context.Context, caller *tenant.Caller, name Name, def Definition) (Status, error) {
	if err := s.check(ctx, caller, name, def); err != nil {
		return Status{}, err
	}
	ledger, err := s.cfg.Dir.Ledger(ctx, name.Tenant)
	if err != nil {
		return Status{}, err
	}
	var start watch.Position
	if _, err = load(ledger.Entries(), name.Name); errors.Is(err, repo.ErrNotFound) {
		start, err = s.cfg.Hub.Present(ctx, name.Tenant)
	}
	if err == nil && def.URL != "" {
		err = s.enlist(ctx, name.Tenant) // first, so that no crash leaves a webhook that nobody knows of
	}
	if err != nil {
		return Status{}, err
	}
	owner, salt := caller.User().Name, newToken()
	err = s.cfg.Dir.Transact(ctx, name.Tenant, func(tx *repo.Tx) error {
		rec, err := load(tx.Entries, name.Name)
		if errors.Is(err, repo.ErrNotFound) && start != nil {
			rec = record{ID: newToken(), Name: name.Name, Owner: owner, Created: tx.Now, URL: def.URL}
			err = checkRoom(tx.Entries, rec)
			rec.restart(tx, start)
		}
		if err == nil {
			err = rec.define(def, owner, salt, tx.Now)
		}
		tx.Set(recordKey+name.Name, rec)
		return err
	})
	if err != nil {
		return Status{}, err
	}
	if def.URL != "" {
		s.nudge(ctx, name.Tenant)
	}
	status, rec, err := s.status(ctx, caller, name, time.Time{})
	if err == nil && rec.Salt == salt {
		status.Secret = showSecret(s.secret(rec))
	}
	return status, err
}

func (r *record) define(def Definition, owner, salt string, now time.Time) error {
	switch {
	case r.Owner != owner && !def.TakeOver:
		return repo.Errorf(repo.ErrExists, "%s has a subscription named %q. Choose another name or, as an admin, send take_over.", r.Owner, r.Name)
	case r.webhook() && def.URL == "":
		return repo.Errorf(repo.ErrConflict, "%q is a webhook. Send its url too, or choose another name.", r.Name)
	case !r.webhook() && def.URL != "":
		return repo.Errorf(repo.ErrConflict, "%q is a subscription that is pulled. Choose another name for a webhook.", r.Name)
	}
	if r.webhook() && (r.Salt == "" || def.NewSecret || r.Owner != owner) {
		r.Salt = salt
	}
	if r.Retry != nil {
		r.Retry.Next = now
	}
	r.Owner, r.Topics, r.URL = owner, def.Topics, def.URL
	return nil
}

func checkRoom(es repo.Entries, next record) error {
	all, err := loadAll(es)
	var owned, webhooks int
	for _, rec := range all {
		if rec.Owner == next.Owner {
			owned++
		}
		if rec.webhook() && next.webhook() {
			webhooks++
		}
	}
	if len(all) >= MaxSubscriptions || owned >= MaxOwned || webhooks >= MaxWebhooks {
		return repo.Errorf(repo.ErrTooLarge, "A tenant can have %d subscriptions, of which %d are one user's and %d are webhooks. Delete one first.", MaxSubscriptions, MaxOwned, MaxWebhooks)
	}
	return err
}

// Delete removes a subscription with its position and its delivery log.
func (s *Service) Delete(ctx context.Context, caller *tenant.Caller, name Name) error {
	rec, _, err := s.find(ctx, caller, name)
	if err != nil {
		return err
	}
	err = s.cfg.Dir.Transact(ctx, name.Tenant, func(tx *repo.Tx) error {
		if _, err := rec.reload(tx.Entries); err == nil {
			tx.Delete(recordKey + rec.Name)
			deleteUnder(tx, rec.positionKey())
			deleteUnder(tx, rec.logKey())
		}
		return nil
	})
	if err == nil && rec.webhook() {
		s.nudge(ctx, name.Tenant)
	}
	return err
}

// Rewind moves a subscription, back or forward, to "start", "now" or a time in RFC 3339.
func (s *Service) Rewind(ctx context.Context, caller *tenant.Caller, name Name, to string) (Status, error) {
	rec, _, err := s.find(ctx, caller, name)
	if err != nil {
		return Status{}, err
	}
	at, err := s.locate(ctx, name.Tenant, to)
	if err == nil {
		err = s.update(ctx, name.Tenant, rec, func(tx *repo.Tx, rec *record) error {
			rec.restart(tx, at)
			return nil
		})
	}
	if err != nil {
		return Status{}, err
	}
	return s.Get(ctx, caller, name)
}

func (s *Service) locate(ctx context.Context, of, to string) (watch.Position, error) {
	switch to {
	case "start":
		return nil, nil
	case "now":
		return s.cfg.Hub.Present(ctx, of)
	}
	moment, err := time.Parse(time.RFC3339, to)
	if err != nil {
		return nil, repo.Errorf(repo.ErrInvalid, "%.60q is no place to rewind to. Give start, now, or a time such as 2027-01-02T15:04:05Z.", to)
	}
	heads, err := s.cfg.Hub.Heads(ctx, of, time.Now())
	if err = cmp.Or(err, heads.Err); err != nil {
		return nil, err
	}
	at := watch.Position{}
	for _, journal := range heads.Journals {
		if at[journal.ID()], err = lastBefore(journal, moment); err != nil {
			return nil, err
		}
	}
	return at, nil
}

// lastBefore finds the last event that is older than a moment, by halves.
func lastBefore(journal *repo.Snapshot, moment time.Time) (uint64, error) {
	low, high := uint64(0), journal.Sequence()
	for probe := high - 1; low < high; probe = (low + high) / 2 { // most journals have nothing so new
		page, err := journal.Events(probe)
		if err != nil {
			return 0, err
		}
		switch older := slices.IndexFunc(page, func(e repo.Event) bool { return !e.Time.Before(moment) }); older {
		case 0:
			high = probe
		case -1:
			low = probe + uint64(len(page))
		default:
			return probe + uint64(older), nil
		}
	}
	return low, nil
}
