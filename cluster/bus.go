package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
)

const (
	// queueLength is how many messages may wait for NATS, or for one subscriber.
	queueLength    = 4096
	maxTopicLength = 200
)

var topicPattern = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// checkTopic refuses what NATS would misroute, or close the connection over.
func checkTopic(topic string) error {
	if len(topic) > maxTopicLength || !topicPattern.MatchString(topic) {
		return fmt.Errorf("the topic %.200q is not dotted words of %d bytes at most", topic, maxTopicLength)
	}
	return nil
}

// The bus stands between callers and the NATS connection, which holds its lock
// while it dials or writes and so may block anyone who touches it. One NATS
// subscription covers all topics: a link that carries one carries them all.
type bus struct {
	ctx    context.Context
	log    *slog.Logger
	broker broker
	name   string
	prefix string

	clusterID string

	online atomic.Bool
	outbox chan *nats.Msg
	done   chan struct{}

	mu      sync.RWMutex
	inboxes map[string][]chan []byte
}

func subjectPrefix(clusterID string) string { return "cairn-nodes." + clusterID + "." }

func newBus(ctx context.Context, cfg Config, to broker) *bus {
	return &bus{
		ctx: ctx, log: cfg.Log, broker: to, clusterID: cfg.ClusterID,
		name:    fmt.Sprintf("cairn %s/%s", cfg.Cell, cfg.Name),
		prefix:  subjectPrefix(cfg.ClusterID),
		outbox:  make(chan *nats.Msg, queueLength),
		done:    make(chan struct{}),
		inboxes: map[string][]chan []byte{},
	}
}

func (b *bus) connected() bool {
	return b.online.Load() && b.ctx.Err() == nil
}

func (b *bus) publish(topic string, data []byte) {
	if !b.connected() {
		return
	}
	select {
	case b.outbox <- &nats.Msg{Subject: b.prefix + topic, Data: bytes.Clone(data)}:
	default:
	}
}

func (b *bus) subscribe(topic string, fn func([]byte)) error {
	if b.ctx.Err() != nil {
		return errors.New("the node has left the cluster")
	}
	inbox := make(chan []byte, queueLength)
	b.mu.Lock()
	b.inboxes[topic] = append(b.inboxes[topic], inbox)
	b.mu.Unlock()
	go func() {
		for b.ctx.Err() == nil {
			select {
			case data := <-inbox:
				fn(data)
			case <-b.ctx.Done():
			}
		}
	}()
	return nil
}

func (b *bus) deliver(msg *nats.Msg) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, inbox := range b.inboxes[strings.TrimPrefix(msg.Subject, b.prefix)] {
		select {
		case inbox <- msg.Data:
		default:
		}
	}
}
