package subscription

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const (
	chunk = 1024 // events that are examined at once
	// A batch ends at this many journals, which keeps its cursor small, or at about this size.
	batchJournals = 32
	batchBytes    = 4 << 20
	// Events that the filter passed over are written off once there are this many, or in this many journals.
	manyPassed, manyPassedJournals = 256, 8
	// A reader that goes on, and so remembers them itself, waits for this many.
	mostPassed = 20_000
)

// reader finds a subscription's next events, for one pull or one webhook.
type reader struct {
	*Service
	of string

	// A round reads the heads first. So the filter and the owner's access that
	// judge an event are never older than the event.
	heads  watch.Heads
	ledger *repo.Snapshot
	rec    record
	caller *tenant.Caller

	run          string
	done         watch.Position // at least as far as the ledger's positions, when those were read
	passed       watch.Position // those that are further, only past events that the subscriber does not get
	passedEvents uint64
}

func (s *Service) newReader(of string) *reader {
	return &reader{Service: s, of: of, done: watch.Position{}, passed: watch.Position{}}
}

// position spares the ledger for journals with nothing new, which are most.
func (r *reader) position(journal *repo.Snapshot) uint64 {
	id := journal.ID()
	if r.done[id] < journal.Sequence() {
		r.done[id] = max(r.done[id], r.rec.position(r.ledger.Entries(), id))
	}
	return r.done[id]
}

// read examines the events from after to end, and returns those that the subscriber gets.
// It stops before one that only their token keeps from them, which would otherwise be lost.
func (r *reader) read(ctx context.Context, journal *repo.Snapshot, after uint64) (selected []watch.Event, end uint64, err error) {
	events, err := r.pages.events(journal, after)
	if err != nil {
		return nil, 0, err
	}
	placed, owner := watch.Place(journal, events[:min(len(events), chunk)]), r.caller.Unlimited()
	selected, err = r.cfg.Topics.Readable(ctx, r.caller, r.rec.Topics, placed)
	owed := selected
	if err == nil && owner != nil {
		owed, err = r.cfg.Topics.Readable(ctx, owner, r.rec.Topics, placed)
	}
	for i, e := range owed {
		switch {
		case i < len(selected) && selected[i].Sequence == e.Sequence:
		case e.Sequence > after+1:
			return selected[:i], e.Sequence - 1, err
		default:
			return nil, 0, repo.Errorf(repo.ErrForbidden, "The next event of %q is a %s, which you may read and this token may not. "+
				"Pull with a token of a wider scope, such as admin, or take that topic out of the subscription.", r.rec.Name, e.Topic)
		}
	}
	return selected, after + uint64(len(placed)), err
}

type message struct {
	watch.Event
	journal string
	order   time.Time // its time, unless an earlier event of its journal has a later one
}

// mark is a place in a journal.
type mark struct {
	journal  string
	sequence uint64
}

// batch is the next events, oldest first, and how far they reach in each of their journals.
type batch struct {
	messages []message
	ends     []mark
	limit    int
	bytes    int
}

func (b *batch) full() bool { return len(b.messages) >= b.limit || b.bytes >= batchBytes }

// add takes as many as fit of the events that were selected up to end.
func (b *batch) add(journal string, selected []watch.Event, end uint64) {
	var order time.Time
	if b.has(journal) {
		order, b.ends = b.messages[len(b.messages)-1].order, b.ends[:len(b.ends)-1]
	}
	for _, e := range selected {
		if b.full() {
			end = e.Sequence - 1
			break
		}
		if e.Time.After(order) {
			order = e.Time
		}
		b.messages, b.bytes = append(b.messages, message{e, journal, order}), b.bytes+len(e.Data)+len(e.Path)+len(e.From)
	}
	b.ends = append(b.ends, mark{journal, end})
}

func (b *batch) has(journal string) bool {
	return slices.ContainsFunc(b.ends, func(m mark) bool { return m.journal == journal })
}

// scan returns the next batch. A journal that cannot be read holds up no other, so there may be an error too.
func (r *reader) scan(ctx context.Context, limit int) (batch, error) {
	if r.run != r.rec.Run {
		r.run, r.done, r.passed, r.passedEvents = r.rec.Run, watch.Position{}, watch.Position{}, 0
	}
	b, all, failure := batch{limit: limit}, r.heads.Journals, r.heads.Err
	first := slices.IndexFunc(all, func(journal *repo.Snapshot) bool { return journal.ID() == r.rec.Turn }) + 1
	for i := 0; i < len(all) && !b.full() && len(b.ends) < batchJournals; i++ {
		// One that has moved is found again under its new name, where it may be listed already.
		if journal := all[(first+i)%len(all)]; r.position(journal) < journal.Sequence() && !b.has(journal.ID()) {
			if err := r.scanJournal(ctx, journal, &b); err != nil && !errors.Is(err, repo.ErrNotFound) {
				failure = err
			}
		}
	}
	if len(b.ends) > 1 {
		slices.SortStableFunc(b.messages, func(a, b message) int { return a.order.Compare(b.order) })
	}
	return b, failure
}

func (r *reader) scanJournal(ctx context.Context, journal *repo.Snapshot, b *batch) error {
	id := journal.ID()
	for at := r.position(journal); at < journal.Sequence() && !b.full() && ctx.Err() == nil; {
		selected, end, err := r.read(ctx, journal, at)
		if err != nil {
			return err
		}
		if len(selected) > 0 && !b.has(id) {
			r.pass(ctx, id, selected[0].Sequence-1)
		}
		if len(selected) > 0 || b.has(id) {
			b.add(id, selected, end)
		} else {
			r.pass(ctx, id, end)
		}
		if at = end; len(selected) == 0 && len(b.messages) > 0 {
			break // those that are found do not wait for a long search
		}
	}
	return ctx.Err()
}

// pass moves past events that the subscriber does not get, and so cannot acknowledge.
func (r *reader) pass(ctx context.Context, journal string, to uint64) {
	if to > r.done[journal] {
		r.passedEvents += to - r.done[journal]
		r.done[journal], r.passed[journal] = to, to
	}
	if r.passedEvents >= mostPassed {
		r.writeOff(ctx)
	}
}

// writeOff stores what was passed over, if it is much, so that no later reader examines it again.
func (r *reader) writeOff(ctx context.Context) {
	if r.passedEvents < manyPassed && len(r.passed) < manyPassedJournals || r.caller.MayChangeIn(r.of) != nil {
		return
	}
	run, passed := r.run, r.passed
	r.passed, r.passedEvents = watch.Position{}, 0
	_ = r.update(ctx, r.of, r.rec, func(tx *repo.Tx, rec *record) error { // if it fails, they are examined again
		if rec.Run == run {
			for journal, to := range passed {
				rec.advance(tx, journal, to)
			}
		}
		return nil
	})
}
