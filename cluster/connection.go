package cluster

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	firstRedial   = 50 * time.Millisecond
	slowestRedial = 2 * time.Second
	// pingInterval, twice over, is how long a silent peer keeps its connection.
	pingInterval = 5 * time.Second
)

// A broker is the NATS that a node connects to.
type broker struct {
	options nats.Options
	// hosts names an external broker in the log, without its credentials. It is
	// empty for the embedded server.
	hosts string
}

// start keeps a connection until the bus's context ends, and calls onConnect
// whenever one is made. It waits for the first only if the broker is embedded.
func (b *bus) start(onConnect func()) {
	first := make(chan struct{})
	release := sync.OnceFunc(func() { close(first) })
	go func() {
		defer close(b.done)
		// The client redials by itself, but closes for good on some errors.
		for b.ctx.Err() == nil {
			err := b.session(func() { release(); onConnect() })
			release()
			if err != nil {
				b.log.Warn("the connection to NATS has ended; making another", "nats", b.broker.hosts, "error", err)
				pause(b.ctx, slowestRedial)
			}
		}
	}()
	if b.broker.hosts == "" {
		<-first
	}
}

// session sends the outbox over one connection for as long as that lasts.
func (b *bus) session(onConnect func()) error {
	changed := newPulse()
	outage := &outageLog{log: b.log.With("nats", b.broker.hosts)}
	conn, err := b.options(changed.hurry, outage.report).Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	defer b.online.Store(false)
	if _, err := conn.Subscribe(b.prefix+">", b.deliver); err != nil {
		return err
	}
	for {
		select {
		case msg := <-b.outbox:
			b.send(conn, msg)
		case <-changed.wake:
			status := conn.Status()
			b.online.Store(status == nats.CONNECTED)
			if status == nats.CLOSED {
				return errors.Join(nats.ErrConnectionClosed, conn.LastError())
			}
			if status == nats.CONNECTED {
				outage.end()
				onConnect()
			}
		case <-b.ctx.Done():
			for len(b.outbox) > 0 {
				b.send(conn, <-b.outbox)
			}
			if b.online.Load() {
				_ = conn.FlushTimeout(closeTimeout / 2) // delivery is not promised
			}
			return nil
		}
	}
}

func (b *bus) send(conn *nats.Conn, msg *nats.Msg) {
	if err := conn.PublishMsg(msg); errors.Is(err, nats.ErrMaxPayload) {
		b.log.Error("message not sent", "subject", msg.Subject, "bytes", len(msg.Data), "error", err)
	}
}

func (b *bus) options(onChange func(), onError func(error)) nats.Options {
	o := b.broker.options
	o.Name = b.name
	o.NoEcho = true
	o.RetryOnFailedConnect = true
	o.IgnoreAuthErrorAbort = true
	o.MaxReconnect = -1
	o.ReconnectBufSize = -1 // a late hint is worth nothing
	o.PingInterval = pingInterval
	o.FlusherTimeout = silence
	o.NoCallbacksAfterClientClose = true
	o.CustomReconnectDelayCB = func(attempts int) time.Duration {
		return min(firstRedial*time.Duration(attempts), slowestRedial) + rand.N(firstRedial)
	}
	o.ConnectedCB = func(*nats.Conn) { onChange() }
	o.ReconnectedCB, o.ClosedCB = o.ConnectedCB, o.ConnectedCB
	o.DisconnectedErrCB = func(_ *nats.Conn, err error) { onError(err); onChange() }
	o.ReconnectErrCB = func(_ *nats.Conn, err error) { onError(err) }
	o.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) { onError(err) }
	return o
}

// outageLog reports trouble with NATS without repeating itself at every redial.
type outageLog struct {
	log *slog.Logger

	mu       sync.Mutex
	reported map[string]bool
}

// maxReported bounds the log of an outage whose errors all differ, by a port number say.
const maxReported = 8

func (o *outageLog) report(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil || o.reported[err.Error()] || len(o.reported) == maxReported {
		return
	}
	if o.reported == nil {
		o.reported = map[string]bool{}
	}
	o.reported[err.Error()] = true
	o.log.Warn("cannot use NATS; events between nodes are slow until it works", "error", err)
}

func (o *outageLog) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.reported != nil {
		o.reported = nil
		o.log.Info("connected to NATS")
	}
}
