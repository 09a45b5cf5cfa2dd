package watch

import (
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
	// Journal is the id of the repository or ledger, by which readers' roles go.
	Journal string `json:"-"`
}

// Place adds to a snapshot's changes the repository that they happened in.
func Place(s *repo.Snapshot, changes []repo.Event) []Event {
	events, name := make([]Event, len(changes)), s.Origin()
	for i, change := range changes {
		events[i] = Event{Version(change.Topic), change, name.Tenant, name.Repo, s.Epoch(), s.ID()}
	}
	return events
}

// Done is closed when the hub is.
func (h *Hub) Done() <-chan struct{} { return h.ctx.Done() }
