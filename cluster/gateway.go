package cluster

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

var errNoConnection = errors.New("there is no connection to NATS")

// Gateway is a node's way to the other users of an external NATS. It has a
// connection of its own, so that a long batch delays no hint between nodes.
type Gateway struct {
	bus *bus

	mu   sync.Mutex
	conn *nats.Conn

	opened sync.Map // the names of the streams and buckets that this node has had
}

// Gateway returns nil with the embedded mesh, which has no other users.
func (n *Node) Gateway() *Gateway { return n.gateway }

// connection dials at first, and again whenever the client has given up for good. It may be between two attempts.
func (g *Gateway) connection() (*nats.Conn, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.bus.ctx.Err(); err != nil {
		return nil, err
	}
	if g.conn != nil && !g.conn.IsClosed() {
		return g.conn, nil
	}
	// The bus reports outages. What is left to tell is what NATS does not let this connection do.
	var denied sync.Once
	options := g.bus.options(func() {}, func(err error) {
		if errors.Is(err, nats.ErrPermissionViolation) {
			denied.Do(func() {
				g.bus.log.Warn("NATS denies this node a subject that JetStream or other services need", "error", err)
			})
		}
	})
	options.Name += " gateway"
	conn, err := options.Connect()
	if err != nil {
		return nil, err
	}
	g.conn = conn
	context.AfterFunc(g.bus.ctx, conn.Close)
	return conn, nil
}

// private reports whether nobody on the network can read what passes over a connection.
func private(conn *nats.Conn) bool {
	_, plain := conn.TLSConnectionState()
	server, err := netip.ParseAddrPort(conn.ConnectedAddr())
	return plain == nil || err == nil && server.Addr().IsLoopback()
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Connected reports whether NATS can be reached now.
func (g *Gateway) Connected() bool {
	_, err := g.live()
	return err == nil
}

// live is connection for a call that must not wait for NATS to come back.
func (g *Gateway) live() (*nats.Conn, error) {
	conn, err := g.connection()
	if err == nil && !conn.IsConnected() {
		return nil, errNoConnection
	}
	return conn, err
}
