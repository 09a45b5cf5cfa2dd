package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Member is one node in the view of the cluster.
type Member struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Version string `json:"version"`
	// Up means that the node has not stopped, and has written to the shared
	// folder in the last ten seconds. It does not depend on NATS.
	Up bool `json:"up"`
	// Self marks the node that was asked.
	Self bool `json:"self"`
	// Linked means that the node is up and that messages get through between it
	// and the node that was asked, both ways. For Self it equals Connected.
	Linked  bool      `json:"linked"`
	Started time.Time `json:"started"`
	// Seen is the node's last heartbeat, or the time that it stopped.
	Seen time.Time `json:"seen"`
}

// Nodes reads the view from the shared folder, ordered by name. A node that is
// down stays in it for an hour, or until one of the same name starts. If the
// folder does not answer, the error is os.ErrDeadlineExceeded.
func (n *Node) Nodes() ([]Member, error) {
	entries, err := n.roster.entries()
	if err != nil {
		return nil, fmt.Errorf("list the nodes: %w", err)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	members := make([]Member, 0, len(entries))
	for _, e := range entries {
		if e.replaced {
			continue
		}
		self := e.ID == n.roster.self.ID
		members = append(members, Member{
			Name: e.Name, URL: e.URL, Version: e.Version,
			Up: e.up, Self: self,
			Linked:  e.up && n.Connected() && (self || n.links.linked(e.ID)),
			Started: e.Started, Seen: e.seen,
		})
	}
	return members, nil
}
