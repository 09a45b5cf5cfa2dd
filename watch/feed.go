package watch

import (
	"context"
	"errors"
	"iter"
	"maps"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// Everything, in place of a tenant, covers every tenant and the events of none.
const Everything = "/"

// A feed looks at all its journals this often, for what no notice told it of.
const sweepEvery = 5 * time.Second

// Position is how far a reader has come in each journal, by the journal's id.
// A journal that it lacks is read from its start.
type Position map[string]uint64

// Run is some events that follow each other in one journal.
type Run struct {
	Journal string
	Events  []Event
}

// End is the run's last sequence number.
func (r Run) End() uint64 { return r.Events[len(r.Events)-1].Sequence }

func (h *Hub) journals(tenant string) (names []repo.Name, err error) {
	tenants := []string{tenant}
	if tenant == Everything {
		tenants, err = h.dir.Tenants()
		tenants = append([]string{repo.NoTenant}, tenants...)
	}
	for _, tenant := range tenants {
		more, listErr := h.dir.Journals(tenant)
		names, err = append(names, more...), errors.Join(err, listErr)
	}
	return names, err
}

// peek returns nothing for a journal that is gone, or is no repository that Cairn serves.
func (h *Hub) peek(ctx context.Context, name repo.Name) (*repo.Snapshot, error) {
	s, err := h.dir.Peek(ctx, name)
	if errors.Is(err, repo.ErrNotFound) || errors.Is(err, repo.ErrConflict) {
		return nil, nil
	}
	return s, err
}

// Present returns the position after all of a tenant's events so far.
func (h *Hub) Present(ctx context.Context, tenant string) (Position, error) {
	names, err := h.journals(tenant)
	if err != nil {
		return nil, err
	}
	at := Position{}
	for _, name := range names {
		if s, err := h.peek(ctx, name); err != nil {
			return nil, err
		} else if s != nil {
			at[s.ID()] = s.Sequence()
		}
	}
	return at, nil
}

// feed is the journals that one reader has yet to look at.
type feed struct {
	mu    sync.Mutex
	dirty map[repo.Name]bool
	wake  chan struct{}
}

func (f *feed) notice(name repo.Name) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dirty[name] = true
	signal(f.wake)
}

// take returns Cairn's own first, so that a repository's creation precedes its events.
func (f *feed) take() []repo.Name {
	f.mu.Lock()
	defer f.mu.Unlock()
	var own, others []repo.Name
	for name := range f.dirty {
		if name.Own() {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
	}
	clear(f.dirty)
	return append(own, others...)
}

func (h *Hub) openFeed(tenant string) (f *feed, closeFeed func()) {
	f = &feed{dirty: map[repo.Name]bool{}, wake: make(chan struct{}, 1)}
	enlist := func(on bool) {
		h.mu.Lock()
		defer h.mu.Unlock()
		set(h.feeds, tenant, f, on)
	}
	enlist(true)
	return f, func() { enlist(false) }
}

func (h *Hub) noticeFeeds(name repo.Name) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, tenant := range []string{name.Owner(), Everything} {
		for f := range h.feeds[tenant] {
			f.notice(name)
		}
	}
}

// Follow yields a tenant's events after a position, each journal's in order, and
// the journals in turn. Whenever it has caught up it yields a run without events.
// A journal that cannot be read gives an error, and is tried again at the next
// sweep if the reader goes on. It ends with ctx or the hub.
func (h *Hub) Follow(ctx context.Context, tenant string, from Position) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		f, closeFeed := h.openFeed(tenant)
		defer closeFeed()
		at, sweep := Position{}, time.NewTicker(sweepEvery)
		defer sweep.Stop()
		maps.Copy(at, from)
		for sweeping := true; ctx.Err() == nil && h.ctx.Err() == nil; {
			if sweeping {
				names, err := h.journals(tenant)
				if sweeping = false; err != nil && !yield(Run{}, err) {
					return
				}
				for _, name := range names {
					f.notice(name)
				}
			}
			behind := false
			for _, name := range f.take() {
				run, more, err := h.nextRun(ctx, name, at)
				if (err != nil || len(run.Events) > 0) && (ctx.Err() != nil || !yield(run, err)) {
					return
				}
				if more {
					behind = true
					f.notice(name)
				}
			}
			if !behind && !yield(Run{}, nil) {
				return
			}
			select {
			case <-f.wake:
			case <-sweep.C:
				sweeping = true
			case <-ctx.Done():
			case <-h.ctx.Done():
			}
		}
	}
}

// nextRun reads on in one journal, moves the position past what it returns, and reports whether there is more.
func (h *Hub) nextRun(ctx context.Context, name repo.Name, at Position) (run Run, more bool, err error) {
	s, err := h.peek(ctx, name)
	if s == nil {
		return run, false, err
	}
	changes, err := s.Events(at[s.ID()])
	if errors.Is(err, repo.ErrNotFound) { // it is noticed again under its new name
		err = nil
	}
	if len(changes) == 0 {
		return run, false, err
	}
	run = Run{s.ID(), Place(s, changes)}
	at[run.Journal] = run.End()
	return run, run.End() < s.Sequence(), nil
}
