package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// awaitLinks waits until every node hears every other through NATS.
func awaitLinks(t *testing.T, c *tc.Cluster) {
	t.Helper()
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		for i := range c.Nodes {
			linked := c.Admin.On(i).Get(api+"/cluster").Column(t, "nodes", "linked")
			require.Len(t, linked, len(c.Nodes))
			require.NotContains(t, linked, "false")
		}
	})
}

func TestClusterEventsHaveOneGaplessOrder(t *testing.T) {
	const writers, each = 4, 5
	const total = 1 + writers*each*3
	s := newScene(t)
	streams := []*tc.Stream{s.ana.Events(t, s.Path+"/events"), s.bob.Events(t, s.Path+"/events")}
	for _, counts := range together(writers, func(i int) map[int]int {
		var answers []tc.Response
		for n := range each {
			as, name := s.ana.On(i), fmt.Sprint(i, "-", n)
			answers = append(answers, s.lock(as, name, ""), as.Put(s.File(name), name), s.unlock(as, name, ""))
		}
		return statuses(answers)
	}) {
		require.Equal(t, map[int]int{200: each, 201: each, 204: each}, counts)
	}

	events := streams[0].Take(t, total)
	require.Equal(t, events, streams[1].Take(t, total))
	commits := ""
	for i, e := range events {
		require.Equal(t, i+1, e.Sequence)
		require.Equal(t, strconv.Itoa(i+1), e.ID)
		if e.Topic == "cairn.content.file.v1.create" {
			commits += e.Commit + "\n"
		}
	}
	require.Equal(t, s.git("rev-list", "--reverse", "main")+"\n", commits)

	require.Equal(t, events, s.bob.Events(t, s.Path+"/events?after=0").Take(t, total))
	require.Equal(t, events[7:], s.ana.Events(t, s.Path+"/events?after=7").Take(t, total-7))
	resumed := s.bob.With("Last-Event-ID", "40").Events(t, s.Path+"/events?after=3&epoch="+events[0].Epoch)
	fresh := s.bob.Events(t, s.Path+"/events")
	s.create("last.txt", "l")
	require.Equal(t, events[40:], resumed.Take(t, total-40))
	require.Equal(t, total+1, resumed.Next(t).Sequence)
	require.Equal(t, total+1, fresh.Next(t).Sequence)

	for _, query := range []string{fmt.Sprint("after=", total+2), "after=1&epoch=other"} {
		wantProblem(t, s.bob.Get(s.Path+"/events?"+query), http.StatusGone)
	}
}

func TestWhatEventsSay(t *testing.T) {
	s := newScene(t)
	stream := s.ana.Events(t, s.Path+"/events")
	s.seed(files{"a": "a", "b": "b", "c": "c"})
	require.Equal(t, []string{"branch.create main", "file.create a", "file.create b", "file.create c"}, gist(stream.Take(t, 4)...))

	commit := s.commit(s.bob, over("*", put("a", "new")), remove("b"), move("c", "d"), put("e", "e")).Field(t, "commit")
	events, epoch := stream.Take(t, 4), s.ana.Get(s.Path).Field(t, "epoch")
	require.ElementsMatch(t, []string{"file.update a", "file.delete b", "file.move c d", "file.create e"}, gist(events...))
	for i, e := range events {
		require.Equal(t,
			[]any{"1.0", s.Tenant, s.Name, "main", commit, s.bob.Name, "n1", epoch, i == 3},
			[]any{e.Version, e.Tenant, e.Repo, e.Ref, e.Commit, e.Actor, e.Node, e.Epoch, e.Last})
		require.WithinDuration(t, time.Now(), e.Time, time.Hour)
	}

	s.branch("side")
	s.create("f", "f")
	require.Equal(t, []string{"branch.create side", "file.create f"}, gist(stream.Take(t, 2)...))
}

func TestClusterOnExternalNATSOutlivesIt(t *testing.T) {
	t.Parallel()
	broker, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, Username: "cairn", Password: "broker-secret",
	})
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	require.True(t, broker.ReadyForConnections(tc.Patience()))
	c := tc.Start(t, tc.Options{Args: []string{"--nats-url", "nats://cairn:broker-secret@" + broker.Addr().String()}})
	awaitLinks(t, c)
	require.GreaterOrEqual(t, broker.NumClients(), len(c.Nodes)) // each node soon has a second, for topics

	s := sceneOn(t, c)
	stream := s.bob.Events(t, s.Path+"/events")
	s.create("up.txt", "u")
	require.Equal(t, []string{"branch.create main", "file.create up.txt"}, gist(stream.Take(t, 2)...))

	broker.Shutdown()
	broker.WaitForShutdown()
	s.create("down.txt", "d")
	saved := time.Now()
	require.Equal(t, []string{"file.create down.txt"}, gist(stream.Next(t)))
	require.Less(t, time.Since(saved), tc.Stretch(promptly))
	wantNothingStale(s)

	require.NotContains(t, c.Output(), "broker-secret")
	require.NoError(t, c.Nodes[1].Restart())
	s.wantFile("down.txt", "d")
}
