// Package relay copies every event into a JetStream stream, once and in its journal's order.
//
// The journals are the queue, so no save waits for the broker. The node that
// holds a lease does the work, under three rules:
//
//   - A batch names the sequence number at which the stream must end, and lands whole or not at all.
//   - Whoever is not sure of that number reads the stream back to learn what has landed.
//     The cluster's ledger only says from where on that is needed.
//   - They then check that they still hold the lease.
//
// So a batch that was delayed, or that a frozen node sends when it wakes, either
// lands in its right place or is refused. No clock or duplicate window takes part.
package relay

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

// StreamName is the same for all clusters that share an account on NATS.
const StreamName = "CAIRN_EVENTS"

const (
	leaseName = "relay"
	// lookEvery is how often a node looks for JetStream, and the holder looks at the stream and saves its progress.
	lookEvery = time.Second
)

// Relay is one node's part in the work.
type Relay struct {
	Dir     *repo.Directory
	Hub     *watch.Hub
	Gateway *cluster.Gateway
	Cell    string
	// Domains are the second tokens of all topics.
	Domains []string
	Log     *slog.Logger

	active    atomic.Bool
	complaint string // the last one logged
}

// Active reports whether this node is relaying, and the stream takes what it sends.
func (r *Relay) Active() bool { return r.active.Load() }

// Run returns when ctx has ended and the lease is free. It writes nothing while there is no JetStream.
func (r *Relay) Run(ctx context.Context) {
	for ; ctx.Err() == nil; repo.Sleep(ctx, lookEvery) {
		if !r.Gateway.HasJetStream(ctx) {
			continue
		}
		// Any failure frees the lease, since another node may be better connected.
		r.Dir.Lead(ctx, leaseName, func(held context.Context, lease repo.Lease) {
			defer r.active.Store(false)
			if err := r.serve(held, lease); held.Err() == nil {
				r.complain("cannot relay events to JetStream; they wait in the journals", err)
			}
		})
	}
}

func (r *Relay) complain(what string, err error) {
	if err.Error() != r.complaint {
		r.complaint = err.Error()
		r.Log.Warn(what, "error", err)
	}
}

func (r *Relay) working() {
	if !r.active.Swap(true) {
		r.complaint = ""
		r.Log.Info("relaying events to JetStream", "stream", StreamName)
	}
}
