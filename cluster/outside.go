package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Peer is a running node, as seen from outside the cluster.
type Peer struct {
	Cell, Name, Version string
	Started             time.Time
	// Addresses are those of its embedded server. It has none with an external NATS.
	Addresses []string
}

// Peers lists the nodes that are up, by name. It does not join, and writes nothing.
func Peers(cfg Config) ([]Peer, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	entries, err := (&roster{dir: cfg.Dir, now: cfg.Now, turn: make(chan struct{}, 1)}).entries()
	if err != nil && !disk.Gone(err) {
		return nil, fmt.Errorf("list the nodes: %w", err)
	}
	var peers []Peer
	for _, e := range entries {
		if e.up && !e.replaced {
			peers = append(peers, Peer{e.Cell, e.Name, e.Version, e.Started, e.Addresses})
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.Name, b.Name) })
	return peers, nil
}

// Reach dials a peer's embedded server, and returns the first address at which
// something proves that it holds the cluster's secret.
func Reach(ctx context.Context, cfg Config, peer Peer) (string, error) {
	trust, err := meshTLS(cfg.Secret, cfg.ClusterID)
	if err != nil {
		return "", err
	}
	var failures []error
	for _, address := range peer.Addresses {
		err := shakeHands(ctx, trust, address)
		if err == nil {
			return address, nil
		}
		failures = append(failures, err)
	}
	return "", cmp.Or(errors.Join(failures...), errors.New("it has no mesh address"))
}

func shakeHands(ctx context.Context, trust *tls.Config, address string) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn, err := (&tls.Dialer{Config: trust}).DialContext(ctx, "tcp", address)
	if err == nil {
		_ = conn.Close() // the handshake was the proof
	}
	return err
}

// Try sends a message through an external NATS on the cluster's subjects, and
// waits for it to come back. It returns the servers' names, without credentials.
func (e External) Try(clusterID string) (hosts string, err error) {
	b, err := e.broker()
	if err != nil {
		return "", err
	}
	b.options.Name, b.options.Timeout, b.options.AllowReconnect = "cairn doctor", handshakeTimeout, false
	b.options.AsyncErrorCB = func(*nats.Conn, *nats.Subscription, error) {} // LastError has it
	conn, err := b.options.Connect()
	if err != nil {
		return b.hosts, err
	}
	defer conn.Close()
	// The subscription is the one that a node makes, so the same permissions apply.
	all, err := conn.SubscribeSync(subjectPrefix(clusterID) + ">")
	subject := subjectPrefix(clusterID) + "$echo." + rand.Text()
	if err = errors.Join(err, conn.Publish(subject, nil), conn.FlushTimeout(handshakeTimeout)); err == nil {
		err = conn.LastError()
	}
	for deadline := time.Now().Add(handshakeTimeout); err == nil; {
		var msg *nats.Msg
		if msg, err = all.NextMsg(time.Until(deadline)); err == nil && msg.Subject == subject {
			break
		}
	}
	return b.hosts, err
}
