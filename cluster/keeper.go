package cluster

import (
	"context"
	"time"
)

// patience is how long a peer may stay unlinked before every way to it is tried.
const patience = 500 * time.Millisecond

// The keeper gives the node's heartbeat and keeps it linked to those that the
// roster lists.
type keeper struct {
	*Node
	ctx     context.Context
	peers   map[string]*peer
	failing bool
}

// A peer is another node that is alive.
type peer struct {
	lastLinked time.Time // or when it was found
	dialled    []string
	reported   bool
}

func (n *Node) newKeeper(ctx context.Context) *keeper {
	return &keeper{Node: n, ctx: ctx}
}

func (k *keeper) round() {
	entries, err := k.roster.refresh()
	if k.ctx.Err() != nil {
		return
	}
	if err != nil && !k.failing {
		k.log.Warn("cannot write this node's heartbeat; others will show it as down", "error", err)
	}
	if k.failing = err != nil; k.failing {
		return // the links that exist are worth keeping
	}

	peers := map[string]*peer{}
	var addresses []string
	for _, e := range entries {
		linked := k.links.linked(e.ID)
		if e.ID == k.roster.self.ID || e.stopped || (!e.up && !linked) {
			continue
		}
		peers[e.ID] = k.follow(e, linked)
		addresses = append(addresses, peers[e.ID].dialled...)
	}
	k.peers = peers
	if k.mesh == nil {
		return
	}
	if added, err := k.mesh.dial(addresses); err != nil && k.ctx.Err() == nil {
		k.log.Error("cannot change the mesh's routes", "error", err)
	} else if added {
		k.links.pulse.hurry()
	}
}

// follow decides at which addresses to dial a peer. Two servers that dial each
// other at once may both hang up and wait a second, so at first only the
// younger node dials, and only the best address.
func (k *keeper) follow(e entry, linked bool) *peer {
	p := k.peers[e.ID]
	if p == nil {
		p = &peer{lastLinked: time.Now()}
		if e.ID < k.roster.self.ID && len(e.Addresses) > 0 {
			p.dialled = e.Addresses[:1]
		}
	}
	if linked {
		p.lastLinked, p.reported = time.Now(), false
	}
	unlinked := time.Since(p.lastLinked)
	if unlinked > patience {
		p.dialled = e.Addresses
	}
	if unlinked > silence && !p.reported && k.Connected() {
		p.reported = true
		k.log.Warn("a node is up but messages do not reach it, so events between the two are slow; "+
			"check that both use the same NATS, or can reach each other's mesh address",
			"peer", e.Name, "addresses", e.Addresses)
	}
	return p
}
