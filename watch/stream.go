package watch

import (
	"context"
	"iter"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// Version is that of a topic's messages: 2.0 for a topic with v2 in its name.
func Version(topic string) string {
	rest := topic[:max(0, strings.LastIndexByte(topic, '.'))]
	if major := strings.TrimPrefix(rest[strings.LastIndexByte(rest, '.')+1:], "v"); major != "1" {
		return major + ".0"
	}
	return "1.0" // nearly all, and it needs no memory
}

// Event is a change together with the repository that it happened in.
type Event struct {
	Version string `json:"version"`
	repo.Event
	Tenant string `json:"tenant,omitempty"`
	Repo   string `json:"repo,omitempty"`
	Epoch  string `json:"epoch"`
}

// Place adds to a snapshot's changes the repository that they happened in.
func Place(s *repo.Snapshot, changes []repo.Event) []Event {
	events, name := make([]Event, len(changes)), s.Origin()
	for i, change := range changes {
		events[i] = Event{Version(change.Topic), change, name.Tenant, name.Repo, s.Epoch()}
	}
	return events
}

// Watch yields the events that follow after, in runs, oldest first, whichever
// node made them. A reader that falls behind is served from the journal and
// never delays a save. It ends with ctx or the hub, or with repo.ErrNotFound
// once the repository has left its name. To resume, pass the last sequence handled.
func (h *Hub) Watch(ctx context.Context, r *repo.Repo, after uint64) iter.Seq2[[]Event, error] {
	return func(yield func([]Event, error) bool) {
		f := h.follow(r, 1)
		defer func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			f.streams--
		}()
		signal(f.noticed) // a notice may have passed while there was no stream
		for ctx.Err() == nil && h.ctx.Err() == nil {
			s := r.Latest()
			changes, err := s.Events(after)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(changes) > 0 {
				if after += uint64(len(changes)); !yield(Place(s, changes), nil) {
					return
				}
				continue
			}
			select {
			case <-s.Superseded():
			case <-ctx.Done():
			case <-h.ctx.Done():
			case <-r.Gone():
				yield(nil, repo.Errorf(repo.ErrNotFound, "The repository was renamed or deleted."))
				return
			}
		}
	}
}

// Done is closed when the hub is.
func (h *Hub) Done() <-chan struct{} { return h.ctx.Done() }
