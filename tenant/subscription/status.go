package subscription

import (
	"context"
	"fmt"
	"time"

	"github.com/cairnrepo/cairn/tenant"
)

// lagBudget is how many events one call examines to count those that wait.
const lagBudget = 50_000

// The states of a subscription.
const (
	Active = "active"
	// Stopped means that its owner has lost access. It keeps its position.
	Stopped = "stopped"
	// Retrying means that a webhook's delivery has failed, and the others wait for it.
	Retrying = "retrying"
	// Paused means that a webhook's receiver has answered 410.
	Paused = "paused"
)

// Status is a subscription as it is shown.
type Status struct {
	Name    string    `json:"name"`
	Owner   string    `json:"owner"`
	Topics  []string  `json:"topics"`
	URL     string    `json:"url,omitempty"`
	Secret  string    `json:"secret,omitempty"`
	Created time.Time `json:"created"`
	State   string    `json:"state"`
	// Detail says why it is not active.
	Detail string `json:"detail,omitempty"`
	// Lag is the number of events that wait or, unless LagExact, a bound above it.
	Lag      uint64 `json:"lag"`
	LagExact bool   `json:"lag_exact"`
	// Oldest is the time of the oldest among those that were counted.
	Oldest       time.Time `json:"oldest,omitzero"`
	Acknowledged time.Time `json:"acknowledged,omitzero"`
}

// Get returns a subscription to its owner or an admin.
func (s *Service) Get(ctx context.Context, caller *tenant.Caller, name Name) (Status, error) {
	status, _, err := s.status(ctx, caller, name, time.Now())
	return status, err
}

func (s *Service) status(ctx context.Context, caller *tenant.Caller, name Name, asOf time.Time) (_ Status, _ record, err error) {
	r := s.newReader(name.Tenant)
	if r.rec, r.ledger, err = s.find(ctx, caller, name); err == nil {
		r.heads, err = s.cfg.Hub.Heads(ctx, name.Tenant, asOf)
	}
	if err != nil {
		return Status{}, r.rec, err
	}
	status, err := r.describe(ctx, caller, lagBudget)
	return status, r.rec, err
}

// List returns, by name, the caller's subscriptions in a tenant or, for an admin, all.
func (s *Service) List(ctx context.Context, caller *tenant.Caller, of string) ([]Status, error) {
	if err := s.mayOwn(ctx, caller, of, false); err != nil {
		return nil, err
	}
	ledger, err := s.cfg.Dir.Ledger(ctx, of)
	if err != nil {
		return nil, err
	}
	all, err := loadAll(ledger.Entries())
	if err != nil || len(all) == 0 {
		return []Status{}, err
	}
	heads, err := s.cfg.Hub.Heads(ctx, of, time.Now())
	if err != nil {
		return nil, err
	}
	list, admin := []Status{}, mustAdminister(ctx, caller, of) == nil
	for _, rec := range all {
		if admin || rec.Owner == caller.User().Name {
			r := s.newReader(of)
			r.rec, r.ledger, r.heads = rec, ledger, heads
			status, err := r.describe(ctx, caller, max(lagBudget/uint64(len(all)), chunk))
			if err != nil {
				return nil, err
			}
			list = append(list, status)
		}
	}
	return list, nil
}

func (r *reader) describe(ctx context.Context, caller *tenant.Caller, budget uint64) (status Status, err error) {
	rec := r.rec
	status = Status{Name: rec.Name, Owner: rec.Owner, Topics: rec.Topics, URL: rec.URL, Created: rec.Created, State: Active, Acknowledged: rec.Acknowledged}
	switch r.caller, err = r.owner(ctx, r.of, rec); {
	case tenant.LostAccess(err):
		r.caller = caller // it shows what the one who takes it over would get
		status.State, status.Detail = Stopped, fmt.Sprintf("%s no longer has the access that it needs. Give that back, or take it over.", rec.Owner)
	case err != nil:
		return status, err
	case rec.Retry != nil && rec.Retry.Next.IsZero():
		status.State, status.Detail = Paused, rec.Retry.Error
	case rec.Retry != nil:
		status.State, status.Detail = Retrying, rec.Retry.Error
	}
	r.count(ctx, &status, budget)
	return status, nil
}

// count examines about budget events, and takes all the others to be waiting.
func (r *reader) count(ctx context.Context, status *Status, budget uint64) {
	status.LagExact = r.heads.Err == nil
	for _, journal := range r.heads.Journals {
		at := r.position(journal)
		for at < journal.Sequence() && budget > 0 {
			selected, end, err := r.read(ctx, journal, at)
			if err != nil {
				break
			}
			if len(selected) > 0 && (status.Oldest.IsZero() || selected[0].Time.Before(status.Oldest)) {
				status.Oldest = selected[0].Time
			}
			status.Lag += uint64(len(selected))
			budget, at = budget-min(budget, end-at), end
		}
		if at < journal.Sequence() {
			status.Lag, status.LagExact = status.Lag+journal.Sequence()-at, false
		}
		r.done[journal.ID()] = max(at, journal.Sequence()) // one that has just moved may be listed twice
	}
}
