package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// closeTimeout bounds each step of leaving that depends on storage or network.
const closeTimeout = 2 * time.Second

// Node is this process's membership of a cluster. It is safe for concurrent use.
type Node struct {
	log    *slog.Logger
	roster *roster
	bus    *bus
	links  *links
	mesh   *mesh // nil with an external NATS

	gateway *Gateway // nil without one

	questions questions

	upkeep *pulse
	stop   context.CancelFunc
	close  func() error
}

// Join enters the cluster. When it returns, every node's view shows this one as
// up; messages get through a few milliseconds later. It does not wait for an
// external NATS, which is dialled for as long as the node lives.
func Join(cfg Config) (*Node, error) {
	n, err := join(cfg)
	if err != nil {
		return nil, fmt.Errorf("join the cluster: %w", err)
	}
	return n, nil
}

func join(cfg Config) (*Node, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	peers, err := Peers(cfg)
	if err != nil {
		return nil, err
	}
	for _, p := range peers {
		if p.Cell != cfg.Cell {
			return nil, fmt.Errorf("the node %s serves this directory as the cell %s, not %s: check --cell and --git-dir. To rename a cell, stop all its nodes first", p.Name, p.Cell, cfg.Cell)
		}
	}
	self := newCard(cfg)
	n := &Node{log: cfg.Log, upkeep: newPulse()}
	n.close = sync.OnceValue(n.leave)

	var to broker
	if cfg.NATS.URL != "" {
		if to, err = cfg.NATS.broker(); err != nil {
			return nil, err
		}
	} else {
		if n.mesh, err = startMesh(cfg, self.ID); err != nil {
			return nil, err
		}
		to, self.Addresses = n.mesh.broker(), n.mesh.addresses
	}
	if n.roster, err = openRoster(cfg, self); err != nil {
		n.stopMesh()
		return nil, err
	}

	ctx, stop := context.WithCancel(context.Background())
	n.stop = stop
	n.bus = newBus(ctx, cfg, to)
	n.links = newLinks(self.ID, n.bus, n.upkeep.hurry)
	if n.mesh == nil {
		n.gateway = &Gateway{bus: n.bus}
	}
	n.listen()
	n.bus.start(n.links.pulse.hurry)
	go n.links.pulse.run(ctx, n.links.announce)
	go n.upkeep.run(ctx, n.newKeeper(ctx).round)
	return n, nil
}

// Publish sends data to the topic's subscribers on all other nodes. It never
// blocks and does not keep data. A message is dropped if NATS is away or cannot
// keep up, or if it is larger than NATS allows (1 MiB by default).
func (n *Node) Publish(topic string, data []byte) {
	if err := checkTopic(topic); err != nil {
		n.log.Error("message not sent", "error", err)
		return
	}
	n.bus.publish(topic, data)
}

// Subscribe calls fn with each message that another node publishes to the topic,
// one at a time, until the node closes. fn must not change data. If fn falls
// behind it loses messages, and delays nobody else.
//
// A topic is words of letters, digits, "_" and "-", joined by dots.
func (n *Node) Subscribe(topic string, fn func(data []byte)) error {
	if err := checkTopic(topic); err != nil {
		return err
	}
	return n.bus.subscribe(topic, fn)
}

// Connected reports whether this node has a connection to NATS. Which other
// nodes it reaches is in Member.Linked.
func (n *Node) Connected() bool {
	return n.bus.connected()
}

// Close marks the node as down and disconnects. It gives up on storage or a
// network that does not answer, and may be called more than once.
func (n *Node) Close() error {
	return n.close()
}

func (n *Node) leave() error {
	n.stop()
	err := n.roster.leave()
	awaitClosing(n.bus.done)
	n.stopMesh()
	if err != nil {
		return fmt.Errorf("mark the node as down: %w", err)
	}
	return nil
}

func (n *Node) stopMesh() {
	if n.mesh != nil {
		n.mesh.stop()
	}
}

func awaitClosing(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(closeTimeout):
	}
}
