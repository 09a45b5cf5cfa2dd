package watch

import (
	"context"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

// The topics of nodes that come and go.
const (
	TopicNodeUp   = "cairn.system.node.v1.up"
	TopicNodeDown = "cairn.system.node.v1.down"
)

const (
	nodesKey    = "node/" // the ledger has an entry for each node that it believes to be up
	reportEvery = 5 * time.Second
)

// Node is the data of an event about a node.
type Node struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Started time.Time `json:"started"`
}

// ReportNodes tells the cluster's ledger, until ctx ends, that this node is up and which others have gone.
func (h *Hub) ReportNodes(ctx context.Context, members func() ([]cluster.Member, error)) {
	repo.Repeat(ctx, reportEvery, func() { _ = h.reportNodes(ctx, members) }) // the next round tries again
}

func (h *Hub) reportNodes(ctx context.Context, members func() ([]cluster.Member, error)) error {
	// The ledger is read first, so that the view is at least as new as what it corrects.
	ledger, err := h.dir.Ledger(ctx, repo.NoTenant)
	if err != nil {
		return err
	}
	view, err := members()
	if err != nil {
		return err
	}
	var gone, come []Node
	for name := range ledger.Entries().Keys(nodesKey) {
		known := nodeIn(ledger.Entries(), name)
		if !slices.ContainsFunc(view, func(m cluster.Member) bool { return m.Up && m.Name == name && m.Started.Equal(known.Started) }) {
			gone = append(gone, known)
		}
	}
	for _, m := range view {
		if m.Self && m.Up && !nodeIn(ledger.Entries(), m.Name).Started.Equal(m.Started) {
			come = append(come, Node{m.Name, m.Version, m.Started})
		}
	}
	if len(gone)+len(come) == 0 {
		return nil
	}
	return h.dir.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error {
		for _, n := range gone {
			if nodeIn(tx.Entries, n.Name).Started.Equal(n.Started) {
				tx.Delete(nodesKey + n.Name)
				tx.Emit(TopicNodeDown, repo.System, n)
			}
		}
		for _, n := range come {
			if nodeIn(tx.Entries, n.Name).Name == "" {
				tx.Set(nodesKey+n.Name, n)
				tx.Emit(TopicNodeUp, repo.System, n)
			}
		}
		return nil
	})
}

func nodeIn(entries repo.Entries, name string) (n Node) {
	_, _ = entries.Get(nodesKey+name, &n) // one that does not decode is of no running node
	return n
}
