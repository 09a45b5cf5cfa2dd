package audit

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"
)

// Anyone can cause refusals at any rate, so they are counted before they are
// written. In each window a node writes a refusal's first occurrence, and then
// its repeats as one entry. A source that has had its share of distinct
// refusals gets only a count for each error code.
const (
	window       = time.Minute
	flushEvery   = time.Second
	distinctEach = 20
	lumped       = "More refusals than are listed one by one."
)

// source is a user in a trail. All who are not signed in are one source.
type source struct{ tenantID, actor string }

// sameness is what makes one refusal a repeat of another.
type sameness struct {
	source
	action, target, address string
}

type tally struct {
	Entry        // with the count that is not yet written
	written bool // in this window
}

type refusals struct {
	flushing sync.Mutex

	mu       sync.Mutex
	began    time.Time
	tallies  map[sameness]*tally
	distinct map[source]int
}

// Refuse counts a refusal. It waits for no disk; KeepFlushing writes it.
func (l *Log) Refuse(e Entry) {
	e.Kind, e.Time = cmp.Or(e.Kind, Refusal), l.now()
	e.clip()
	l.refusals.add(e, 1)
}

func (r *refusals) add(e Entry, count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tallies == nil {
		r.began, r.tallies, r.distinct = e.Time, map[sameness]*tally{}, map[source]int{}
	}
	from := source{e.TenantID, e.Actor}
	key := sameness{from, e.Action, e.Target, e.Address}
	if r.tallies[key] == nil {
		if r.distinct[from]++; r.distinct[from] > distinctEach {
			key, e.Target, e.Address, e.Detail = sameness{source: from, action: e.Action}, "", "", lumped
			if e.TenantID == "" {
				e.Tenant = ""
			}
		}
	}
	t := r.tallies[key]
	if t == nil {
		t = &tally{}
		r.tallies[key] = t
	}
	e.ID, e.Count = "", t.Count+count
	t.Entry = e
}

// take returns what is due to be written: first occurrences and, at a window's end, all the rest.
func (r *refusals) take(now time.Time, final bool) (due []Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	final = final || now.Sub(r.began).Abs() >= window
	for _, t := range r.tallies {
		if t.Count > 0 && (final || !t.written) {
			due = append(due, t.Entry)
			t.Count, t.written = 0, true
		}
	}
	if final {
		r.tallies, r.distinct = nil, nil
	}
	return due
}

// Flush writes the refusals that are due or, if final, all that have been counted.
// Those that it cannot write are counted again.
func (l *Log) Flush(final bool) error {
	l.refusals.flushing.Lock()
	defer l.refusals.flushing.Unlock()
	byTenant := map[string][]Entry{}
	for _, e := range l.refusals.take(l.now(), final) {
		byTenant[e.TenantID] = append(byTenant[e.TenantID], e)
	}
	var failed error
	for _, entries := range byTenant {
		if err := l.Write(entries...); err != nil {
			failed = err
			for _, e := range entries {
				l.refusals.add(e, e.Count)
			}
		}
	}
	return failed
}

// KeepFlushing writes refusals in the background. The function that it returns writes the last of them.
func (l *Log) KeepFlushing(log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for failing, final := false, false; !final; {
			select {
			case <-ctx.Done():
				final = true
			case <-time.After(flushEvery):
			}
			err := l.Flush(final)
			if err != nil && !failing {
				log.Warn("cannot write refusals to the audit trail", "error", err)
			}
			failing = err != nil
		}
	}()
	return func() {
		cancel()
		select {
		case <-done:
		case <-time.After(2 * flushEvery): // storage that hangs must not keep a node from stopping
		}
	}
}
