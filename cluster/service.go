package cluster

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// A node works on this many requests at once, and lets so many more wait. It drops the rest.
	maxAnswering    = 128
	maxWaitingBytes = 32 << 20
	// lastCall is how long a node that stops waits for a request that is on its way.
	lastCall = 100 * time.Millisecond
	// nodesQueue gives each request to one node of the cluster.
	nodesQueue = "cairn"
)

// Message is what passes between a gateway and other users of NATS.
type Message struct {
	Subject string
	Header  map[string][]string
	Data    []byte
}

func (m Message) nats() *nats.Msg {
	return &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data}
}

// Get returns a header, whatever the case of its name.
func (m Message) Get(header string) string {
	for name, values := range m.Header {
		if strings.EqualFold(name, header) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// Request is a message to the cluster. Its Subject is what follows "cairn-api.<ClusterID>.".
type Request struct {
	Message
	// Private is whether it came from NATS over TLS, or from this machine.
	Private bool
}

// Serve answers this node's share of the requests to the cluster. Once ctx has
// ended it takes no more, and returns when those that it has begun are answered.
func (g *Gateway) Serve(ctx context.Context, answer func(Request) Message) {
	g.serveOn(ctx, "cairn-api."+g.bus.clusterID+".", nodesQueue, answer)
}

// serveOn serves the subjects below a prefix. Without a queue, every node gets each message.
func (g *Gateway) serveOn(ctx context.Context, prefix, queue string, answer func(Request) Message) {
	working := make(chan struct{}, maxAnswering)
	for ; ctx.Err() == nil; pause(ctx, slowestRedial) {
		if conn, err := g.connection(); err == nil {
			g.serve(ctx, conn, prefix, queue, working, answer)
		}
	}
	for range maxAnswering {
		working <- struct{}{}
	}
}

func (g *Gateway) serve(ctx context.Context, conn *nats.Conn, prefix, queue string, working chan struct{}, answer func(Request) Message) {
	sub, err := conn.QueueSubscribeSync(prefix+">", queue)
	if err != nil {
		return
	}
	_ = sub.SetPendingLimits(queueLength, maxWaitingBytes) // it fails only if the connection has closed
	take := func(msg *nats.Msg) {
		// The answer goes out with the node's rights, so it goes to nothing but an inbox:
		// not into the stream, to the other nodes or to JetStream's own subjects.
		if msg.Reply != "" && msg.Reply[0] != '_' {
			return
		}
		working <- struct{}{}
		go func() {
			defer func() { <-working }()
			reply := answer(Request{Message{strings.TrimPrefix(msg.Subject, prefix), msg.Header, msg.Data}, private(conn)})
			_ = msg.RespondMsg(reply.nats()) // the sender wants no answer, or times out
		}()
	}
	for ctx.Err() == nil && sub.IsValid() {
		if msg, err := sub.NextMsgWithContext(ctx); err == nil {
			take(msg)
		}
	}
	_ = sub.Drain() // likewise
	for msg, err := sub.NextMsg(lastCall); err == nil; msg, err = sub.NextMsg(lastCall) {
		take(msg)
	}
}
