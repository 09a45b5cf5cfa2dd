package watch

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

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

// Present returns the position after all of a tenant's events so far.
func (h *Hub) Present(ctx context.Context, tenant string) (Position, error) {
	heads, err := h.Heads(ctx, tenant, time.Now())
	return heads.Position(), cmp.Or(err, heads.Err)
}

// Follow yields a tenant's events after a position, each journal's in order, and
// the journals in turn. Whenever it has caught up it yields a run without events.
// A journal that cannot be read gives an error, and is tried again at the next
// sweep if the reader goes on. It ends with ctx or the hub.
func (h *Hub) Follow(ctx context.Context, tenant string, from Position) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		at, began := Position{}, time.Now()
		maps.Copy(at, from)
		failed := map[string]time.Time{} // by journal, the sweep in which it did
		var told error
		for h.ctx.Err() == nil {
			heads, err := h.Heads(ctx, tenant, began)
			if err != nil || heads.Err != nil && !errors.Is(told, heads.Err) && !yield(Run{}, heads.Err) {
				return
			}
			told = heads.Err
			behind := false
			for _, s := range heads.Journals {
				if at[s.ID()] >= s.Sequence() || failed[s.ID()].Equal(heads.swept) {
					continue
				}
				changes, err := s.Events(at[s.ID()])
				if errors.Is(err, repo.ErrNotFound) { // it is noticed again under its new name
					continue
				}
				var run Run
				if err != nil {
					failed[s.ID()] = heads.swept
				} else {
					run = Run{s.ID(), Place(s, changes)}
					at[run.Journal], behind = run.End(), behind || run.End() < s.Sequence()
				}
				if ctx.Err() != nil || !yield(run, err) {
					return
				}
			}
			if !behind && (!yield(Run{}, nil) || !h.Await(ctx, heads)) {
				return
			}
		}
	}
}
