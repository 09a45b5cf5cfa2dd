package faults

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func startBroker(t *testing.T) *server.Server {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true})
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	require.True(t, broker.ReadyForConnections(testcluster.Patience()))
	return broker
}

// relay is a node's fixed address for NATS, behind which brokers come and go.
type relay struct{ broker atomic.Pointer[server.Server] }

func (l *relay) listen(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go l.forward(conn)
		}
	}()
	return "nats://" + listener.Addr().String()
}

func (l *relay) forward(node net.Conn) {
	defer node.Close()
	broker := l.broker.Load()
	if broker == nil {
		return
	}
	conn, err := broker.InProcessConn()
	if err != nil {
		return
	}
	go func() {
		defer conn.Close()
		_, _ = io.Copy(conn, node)
	}()
	_, _ = io.Copy(node, conn)
}

func TestNATSDownRestartedAndSplit(t *testing.T) {
	t.Parallel()
	r := prepareRig(t, 3)
	relays := make([]relay, len(r.nodes))
	for i, m := range r.nodes {
		m.Options.Args = []string{"--nats-url", relays[i].listen(t)}
	}
	// use stops the brokers, gives each node a new one or none, and waits until they have connected.
	use := func(brokers ...*server.Server) {
		clients := map[*server.Server]int{}
		for i, broker := range brokers {
			if old := relays[i].broker.Swap(broker); old != nil {
				old.Shutdown()
			}
			clients[broker] += 2 // its bus and its gateway
		}
		delete(clients, nil)
		for broker, n := range clients {
			testcluster.Within(t, testcluster.Patience(), func(t *assert.CollectT) { assert.Equal(t, n, broker.NumClients()) })
		}
	}
	r.start().mustSave(r.nodes[0], quietFile)
	for i, phase := range []string{"up", "down", "restarted", "split"} {
		stop := r.load()
		switch one := startBroker(t); phase {
		case "down":
			use(nil, nil, nil)
		case "split":
			use(one, one, startBroker(t))
		default:
			use(one, one, one)
		}
		r.progress(r.nodes...)
		stop() // or the nodes' own requests would bring them up to date
		t.Logf("NATS %s: the last subscriber waited %v", phase, r.requireSpread(r.nodes[i%len(r.nodes)]))
	}
	r.requireNoFailure(anyCall)
	r.mustAudit()
}
