package jetstream_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/watch/relay"
)

// A site is a cluster with a repository, and an operator's connection to its NATS.
type site struct {
	*tc.Cluster
	t     *testing.T
	js    jetstream.JetStream
	id    string
	loans tc.Repo
}

func connect(t *testing.T, url string, options ...nats.Option) jetstream.JetStream {
	conn, err := nats.Connect(url, append(options, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond), nats.Timeout(tc.Patience()))...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

func prepare(t *testing.T, nodes int, url string, options ...nats.Option) *site {
	return &site{Cluster: tc.New(t, tc.Options{Nodes: nodes, Args: []string{"--nats-url", url}}), t: t, js: connect(t, url, options...)}
}

// start runs the nodes, or the first few.
func (s *site) start(nodes ...*tc.Node) *site {
	if nodes == nil {
		nodes = s.Nodes
	}
	for _, n := range nodes {
		require.NoError(s.t, n.Start())
	}
	s.id, s.loans = s.Admin.Get(tc.API+"/cluster").Field(s.t, "id"), s.AddRepo(s.t, "default", "loans")
	return s
}

// save commits some new files through a node.
func (s *site) save(node int, r tc.Repo, files int) {
	changes, folder := make([]tc.Object, files), rand.Text()
	for i := range changes {
		changes[i] = tc.Object{"op": "put", "path": fmt.Sprint(folder, "/", i), "content": "x"}
	}
	answer := s.Admin.On(node).Post(r.Path+"/commits", tc.Object{"message": "Add files", "changes": changes})
	assert.Equal(s.t, http.StatusCreated, answer.Status, answer)
}

// load saves to each repository through a node, without a failure, until its result is called.
func (s *site) load(node int, repos ...tc.Repo) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var saving sync.WaitGroup
	for _, r := range repos {
		saving.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				s.save(node, r, 1+i%7)
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	stop = func() { cancel(); saving.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) relaying(node int) bool {
	return strings.Contains(s.Admin.On(node).Get("/metrics").Text(), "\ncairn_relay_active 1")
}

// holder waits until a node relays.
func (s *site) holder() (node int) {
	eventually(s.t, func(t *assert.CollectT) {
		for node = range s.Nodes {
			if s.Nodes[node].Process != nil && s.relaying(node) {
				return
			}
		}
		t.Errorf("no node relays")
	})
	return node
}

func (s *site) awaitLog(text string) {
	s.t.Helper()
	eventually(s.t, func(t *assert.CollectT) { assert.Contains(t, s.Output(), text) })
}

func (s *site) stream() (stream jetstream.Stream) {
	s.t.Helper()
	eventually(s.t, func(t *assert.CollectT) {
		var err error
		stream, err = s.js.Stream(s.t.Context(), relay.StreamName)
		require.NoError(t, err)
	})
	return stream
}

// awaitGrowth waits until the stream has taken some more messages.
func (s *site) awaitGrowth(by uint64) {
	s.t.Helper()
	want := s.stream().CachedInfo().State.LastSeq + by
	eventually(s.t, func(t *assert.CollectT) {
		assert.GreaterOrEqual(t, s.stream().CachedInfo().State.LastSeq, want)
	})
}

// configure makes or changes the stream, as an operator would. Its duplicate window is the shortest there is.
func (s *site) configure(change func(*jetstream.StreamConfig)) {
	config := jetstream.StreamConfig{Name: relay.StreamName, Subjects: []string{"cairn.>"}, Duplicates: 100 * time.Millisecond, AllowAtomicPublish: true, AllowDirect: true}
	change(&config)
	_, err := s.js.CreateOrUpdateStream(s.t.Context(), config)
	require.NoError(s.t, err)
}

type message struct {
	tc.Event
	*jetstream.RawStreamMsg
	journal string
}

// await reads this cluster's messages, until each repository's last event has come. It returns them by journal.
func (s *site) await(node int, repos ...tc.Repo) map[string][]message {
	s.t.Helper()
	journals, next := map[string][]message{}, uint64(1)
	for _, r := range repos {
		var present struct {
			ID, Epoch string
			Sequence  int
		}
		s.Admin.On(node).Get(r.Path).Want(s.t, http.StatusOK).JSON(s.t, &present)
		eventually(s.t, func(t *assert.CollectT) {
			stream, err := s.js.Stream(s.t.Context(), relay.StreamName)
			require.NoError(t, err)
			state := stream.CachedInfo().State
			for next = max(next, state.FirstSeq); next <= state.LastSeq; next++ {
				raw, err := stream.GetMsg(s.t.Context(), next)
				require.NoError(t, err)
				if m := (message{RawStreamMsg: raw, journal: raw.Header.Get("Cairn-Journal")}); raw.Header.Get("Cairn-Cluster") == s.id {
					require.NoError(s.t, json.Unmarshal(raw.Data, &m.Event))
					journals[m.journal] = append(journals[m.journal], m)
				}
			}
			got := journals[present.ID]
			require.NotEmpty(t, got, r.Name)
			require.Equal(t, fmt.Sprint(present.Epoch, " ", present.Sequence), fmt.Sprint(got[len(got)-1].Epoch, " ", got[len(got)-1].Event.Sequence))
		})
	}
	return journals
}

// audit is await, and checks that every journal's events are there from the first on, once and in order.
func (s *site) audit(node int, repos ...tc.Repo) map[string][]message {
	s.t.Helper()
	journals := s.await(node, repos...)
	for _, messages := range journals {
		for i, m := range messages {
			require.Equal(s.t, i+1, m.Event.Sequence, m.Subject)
			require.Equal(s.t, strconv.Itoa(i+1), m.Header.Get("Cairn-Sequence"))
			require.Equal(s.t, m.Version, m.Header.Get("Cairn-Version"))
			require.Equal(s.t, m.Epoch, m.Header.Get("Cairn-Epoch"))
		}
	}
	return journals
}

func (s *site) journal(r tc.Repo) string { return s.Admin.Get(r.Path).Field(s.t, "id") }

func sequences(messages []message) (numbers []int) {
	for _, m := range messages {
		numbers = append(numbers, m.Event.Sequence)
	}
	return numbers
}

func span(first, last int) (numbers []int) {
	for ; first <= last; first++ {
		numbers = append(numbers, first)
	}
	return numbers
}
