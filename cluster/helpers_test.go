package cluster

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	deadline = 30 * time.Second
	poll     = 2 * time.Millisecond
)

// A site is what the nodes of one cluster share.
type site struct {
	*testing.T
	base    Config
	ahead   atomic.Int64 // of the shared clock
	logFile string
}

func newSite(t *testing.T) *site {
	s := &site{T: t, logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logFile)
	require.NoError(t, err)
	s.base = Config{
		Dir:       filepath.Join(t.TempDir(), ".cairn", "nodes"),
		ClusterID: "c0ffee",
		Secret:    bytes.Repeat([]byte{7}, SecretSize),
		Cell:      "default",
		Version:   "1.2.3",
		Now:       func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) },
		Log:       slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.logged())
		}
		require.NoError(t, log.Close())
	})
	return s
}

func (s *site) config(name string, changes ...func(*Config)) Config {
	cfg := s.base
	cfg.Name, cfg.URL = name, "http://"+name+".invalid"
	for _, change := range changes {
		change(&cfg)
	}
	return cfg
}

func (s *site) join(name string, changes ...func(*Config)) *Node {
	s.Helper()
	n, err := Join(s.config(name, changes...))
	require.NoError(s, err)
	s.Cleanup(func() { _ = n.Close() })
	return n
}

// kill ends a node as a crash would: it writes nothing more.
func (s *site) kill(n *Node) {
	n.stop()
	_, err := withTurn(n.roster, deadline, func() (bool, error) {
		n.roster.left = true
		return true, nil
	})
	require.NoError(s, err)
	n.close = func() error { return nil }
	n.stopMesh()
}

func (s *site) view(n *Node) []Member {
	s.Helper()
	members, err := n.Nodes()
	require.NoError(s, err)
	return members
}

// states describes a node's view as, for example, "a up", "b down".
func (s *site) states(n *Node) []string {
	s.Helper()
	var states []string
	for _, m := range s.view(n) {
		states = append(states, m.Name+map[bool]string{true: " up", false: " down"}[m.Up])
	}
	return states
}

func (s *site) await(what string, condition func() bool) {
	s.Helper()
	for end := time.Now().Add(deadline); !condition(); time.Sleep(poll) {
		require.True(s, time.Now().Before(end), "waited in vain for %s", what)
	}
}

func (s *site) awaitLinked(nodes ...*Node) {
	s.Helper()
	for _, from := range nodes {
		for _, to := range nodes {
			s.await("a link", func() bool {
				return from.Connected() && (from == to || from.links.linked(to.roster.self.ID))
			})
		}
	}
}

func (s *site) listen(n *Node, topic string) <-chan string {
	s.Helper()
	messages := make(chan string, 1000)
	require.NoError(s, n.Subscribe(topic, func(data []byte) { messages <- string(data) }))
	return messages
}

func (s *site) next(messages <-chan string) string {
	s.Helper()
	select {
	case message := <-messages:
		return message
	case <-time.After(deadline):
		require.FailNow(s, "no message came")
		return ""
	}
}

// requireTalk checks that one message each way is enough once nodes are linked.
func (s *site) requireTalk(a, b *Node) {
	s.Helper()
	s.awaitLinked(a, b)
	atA, atB := s.listen(a, "talk"), s.listen(b, "talk")
	a.Publish("talk", []byte("from a"))
	require.Equal(s, "from a", s.next(atB))
	b.Publish("talk", []byte("from b"))
	require.Equal(s, "from b", s.next(atA))
}

func (s *site) logged() string {
	text, err := os.ReadFile(s.logFile)
	require.NoError(s, err)
	return string(text)
}
