package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const (
	pushBatch = 100
	// Deliveries that follow each other within this time are recorded together,
	// so they are what a node that dies can cause to be sent twice.
	recordEvery = 100 * time.Millisecond
)

// pusher delivers one webhook's events, one at a time.
type pusher struct {
	*reader
	fence uint64
}

// push runs until ctx or the hub ends, or the webhook is deleted.
func (s *Service) push(ctx context.Context, of string, rec record, fence uint64) {
	p := pusher{s.newReader(of), fence}
	for failing := false; ; {
		var err error
		if p.heads, err = s.cfg.Hub.Heads(ctx, of, time.Time{}); err != nil {
			return
		}
		if p.ledger, err = s.cfg.Dir.Ledger(ctx, of); err == nil {
			p.rec, err = rec.reload(p.ledger.Entries())
		}
		if errors.Is(err, repo.ErrNotFound) {
			return
		}
		var made []Delivery
		if err == nil {
			made, err = p.round(ctx)
		}
		if err != nil && !failing && !tenant.LostAccess(err) && ctx.Err() == nil {
			s.cfg.Log.Warn("cannot read a webhook's events", "tenant", of, "webhook", rec.Name, "error", err)
		}
		if failing = err != nil; len(made) > 0 {
			p.record(ctx, made)
		} else if !p.rest(ctx, failing) {
			return
		}
	}
}

// round makes the attempts that are due, under the owner's access as it is now.
func (p pusher) round(ctx context.Context) (made []Delivery, err error) {
	if p.rec.Fence > p.fence {
		return nil, repo.ErrLeaseLost
	}
	if p.caller, err = p.owner(ctx, p.of, p.rec); err != nil {
		return nil, err
	}
	switch retry := p.rec.Retry; {
	case len(p.rec.Again) > 0:
		return p.repeat(ctx, p.rec.Again[0])
	case retry != nil && (retry.Next.IsZero() || retry.Next.After(p.cfg.Dir.Now())):
		return nil, nil
	case retry != nil:
		return p.repeat(ctx, *retry)
	}
	b, err := p.scan(ctx, pushBatch)
	p.writeOff(ctx)
	began := time.Now()
	for _, m := range b.messages {
		d := Delivery{
			MessageID: fmt.Sprintf("msg_%x", p.derive("message", p.rec.Run, m.journal, m.Epoch, fmt.Sprint(m.Sequence))[:16]),
			Journal:   m.journal, Sequence: m.Sequence, Topic: m.Topic, Repo: m.Repo, Path: fmt.Sprintf("%.200s", m.Path),
		}
		if !p.attempt(ctx, p.rec, &d, m.Event) {
			break
		}
		if made = append(made, d); d.State != Delivered || time.Since(began) > recordEvery {
			break
		}
	}
	return made, err
}

// repeat sends an event again, if it is still there and still the subscriber's to get.
func (p pusher) repeat(ctx context.Context, d Delivery) ([]Delivery, error) {
	event, found, err := p.fetch(ctx, d)
	if !found {
		if p.heads, err = p.cfg.Hub.Heads(ctx, p.of, time.Now()); err == nil {
			event, found, err = p.fetch(ctx, d)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case !found:
		d.State, d.Error, d.Next = Skipped, "Its repository is purged, or the topics or the owner's access no longer cover it.", time.Time{}
	case !p.attempt(ctx, p.rec, &d, event):
		return nil, nil
	}
	return []Delivery{d}, nil
}

func (p pusher) fetch(ctx context.Context, d Delivery) (_ watch.Event, found bool, _ error) {
	at := slices.IndexFunc(p.heads.Journals, func(j *repo.Snapshot) bool { return j.ID() == d.Journal && j.Sequence() >= d.Sequence })
	if at < 0 {
		return watch.Event{}, false, p.heads.Err
	}
	selected, _, err := p.read(ctx, p.heads.Journals[at], d.Sequence-1)
	if err != nil || len(selected) == 0 || selected[0].Sequence != d.Sequence {
		return watch.Event{}, false, err
	}
	return selected[0], true, nil
}

// record keeps trying, since to go on without it would send the same events again and again.
func (p pusher) record(ctx context.Context, made []Delivery) {
	run := p.rec.Run
	for {
		err := p.update(context.WithoutCancel(ctx), p.of, p.rec, func(tx *repo.Tx, rec *record) error {
			if rec.Fence > p.fence {
				return repo.ErrLeaseLost
			}
			rec.Fence = p.fence
			for _, d := range made {
				if d.Redelivery || rec.Run == run {
					rec.settle(tx, d)
				}
			}
			return nil
		})
		if err == nil || errors.Is(err, repo.ErrLeaseLost) || errors.Is(err, repo.ErrNotFound) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// rest waits for a change or for the next retry, and reports whether to go on.
func (p pusher) rest(ctx context.Context, failing bool) bool {
	waiting := ctx
	if retry := p.rec.Retry; retry != nil && !retry.Next.IsZero() && !failing {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, retry.Next.Sub(p.cfg.Dir.Now())+time.Millisecond)
		defer cancel()
	}
	return p.cfg.Hub.Await(waiting, p.heads) || waiting.Err() != nil && ctx.Err() == nil
}
