package subscription

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	// LogLength is how many finished deliveries a webhook's log keeps.
	LogLength = 100
	maxAgain  = 20 // redeliveries that wait
)

// The states of a delivery, besides Retrying.
const (
	Delivered = "delivered"
	Skipped   = "skipped"
	// Queued and Failed are for redeliveries, which are tried once.
	Queued = "queued"
	Failed = "failed"
)

// Delivery is the sending of one event to a webhook, with the outcome of its last attempt.
type Delivery struct {
	ID uint64 `json:"id"`
	// MessageID is the webhook-id header, which is the same in every attempt and redelivery.
	MessageID  string    `json:"message_id"`
	Journal    string    `json:"journal"`
	Sequence   uint64    `json:"sequence"`
	Topic      string    `json:"topic"`
	Repo       string    `json:"repo,omitempty"`
	Path       string    `json:"path,omitempty"`
	Redelivery bool      `json:"redelivery,omitempty"`
	State      string    `json:"state"`
	Attempts   int       `json:"attempts"`
	Time       time.Time `json:"time"`
	Duration   int64     `json:"duration_ms"`
	Status     int       `json:"status,omitempty"`
	Error      string    `json:"error,omitempty"`
	// Next is when it is tried again.
	Next time.Time `json:"next,omitzero"`
}

func (r record) retrying(id uint64) bool { return r.Retry != nil && r.Retry.ID == id }

// settle records an attempt, unless its delivery has been settled meanwhile.
func (r *record) settle(tx *repo.Tx, d Delivery) {
	queued := slices.IndexFunc(r.Again, func(other Delivery) bool { return other.ID == d.ID })
	switch {
	case queued >= 0:
		r.Again = slices.Delete(r.Again, queued, queued+1)
		r.log(tx, d)
		return
	case d.ID == 0 && d.Sequence > r.position(tx.Entries, d.Journal):
		r.Deliveries++
		d.ID = r.Deliveries
	case !r.retrying(d.ID):
		return
	}
	if r.Retry = &d; d.State != Retrying {
		r.Retry = nil
		r.acknowledge(tx, d.Journal, d.Sequence)
		r.log(tx, d)
	}
}

func (r record) deliveryKey(id uint64) string { return fmt.Sprintf("%s%016x", r.logKey(), id) }

func (r record) log(tx *repo.Tx, d Delivery) {
	tx.Set(r.deliveryKey(d.ID), d)
	if kept := slices.Collect(tx.Keys(r.logKey())); len(kept) > LogLength {
		tx.Delete(r.logKey() + kept[0])
	}
}

func (s *Service) findWebhook(ctx context.Context, caller *tenant.Caller, name Name) (record, *repo.Snapshot, error) {
	if err := mustAdminister(ctx, caller, name.Tenant); err != nil {
		return record{}, nil, err
	}
	rec, ledger, err := s.find(ctx, caller, name)
	if err == nil && !rec.webhook() {
		err = repo.Errorf(repo.ErrConflict, "%q is pulled. Only a webhook has deliveries.", rec.Name)
	}
	return rec, ledger, err
}

// Deliveries returns a webhook's log to an admin, the latest first.
func (s *Service) Deliveries(ctx context.Context, caller *tenant.Caller, name Name) ([]Delivery, error) {
	rec, ledger, err := s.findWebhook(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	log := append([]Delivery{}, rec.Again...)
	if rec.Retry != nil {
		log = append(log, *rec.Retry)
	}
	for rest := range ledger.Entries().Keys(rec.logKey()) {
		var d Delivery
		if _, err := ledger.Entries().Get(rec.logKey()+rest, &d); err != nil {
			return nil, err
		}
		log = append(log, d)
	}
	slices.SortFunc(log, func(a, b Delivery) int { return cmp.Compare(b.ID, a.ID) })
	return log, nil
}

func (s *Service) updateWebhook(ctx context.Context, caller *tenant.Caller, name Name, change func(*repo.Tx, *record) error) error {
	rec, _, err := s.findWebhook(ctx, caller, name)
	if err != nil {
		return err
	}
	return s.update(ctx, name.Tenant, rec, change)
}

// Redeliver has a finished delivery's event sent once more, or the one that is being retried tried now.
func (s *Service) Redeliver(ctx context.Context, caller *tenant.Caller, name Name, id uint64) error {
	return s.updateWebhook(ctx, caller, name, func(tx *repo.Tx, rec *record) error {
		if rec.retrying(id) {
			rec.Retry.Next = tx.Now
			return nil
		}
		var d Delivery
		if found, err := tx.Get(rec.deliveryKey(id), &d); err != nil || !found {
			return cmp.Or(err, repo.Errorf(repo.ErrNotFound, "The log has no finished delivery %d. It keeps the last %d; rewind for older events.", id, LogLength))
		}
		if len(rec.Again) >= maxAgain {
			return repo.Errorf(repo.ErrConflict, "%d redeliveries are waiting already. Let them finish, or rewind.", maxAgain)
		}
		rec.Deliveries++
		d.ID, d.Redelivery, d.State, d.Time = rec.Deliveries, true, Queued, tx.Now
		d.Attempts, d.Duration, d.Status, d.Error = 0, 0, 0, ""
		rec.Again = append(rec.Again, d)
		return nil
	})
}

// Skip gives up the delivery that is being retried, so that the webhook goes on with the next event.
func (s *Service) Skip(ctx context.Context, caller *tenant.Caller, name Name, id uint64) error {
	return s.updateWebhook(ctx, caller, name, func(tx *repo.Tx, rec *record) error {
		if !rec.retrying(id) {
			return repo.Errorf(repo.ErrConflict, "The delivery %d is not being retried, so there is nothing to skip.", id)
		}
		d := *rec.Retry
		d.State, d.Next = Skipped, time.Time{}
		rec.settle(tx, d)
		return nil
	})
}
