package jetstream_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const takeover = 10 * time.Second

func TestEventsLandOnceThroughAKillAndAnOutage(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	s := prepare(t, 3, b.address)
	s.configure(func(*jetstream.StreamConfig) {})
	cards := s.start().AddRepo(t, "default", "cards")
	holder := s.holder()
	other := (holder + 1) % 3
	stop := s.load(other, s.loans, cards)
	s.awaitGrowth(50)

	s.Nodes[holder].Kill()
	killed := time.Now()
	tc.Within(t, takeover, func(t *assert.CollectT) {
		assert.True(t, s.stream().CachedInfo().State.LastTime.After(killed.Add(time.Second)))
	})
	t.Log("another node took over after", time.Since(killed))

	b.kill()
	s.awaitLog("cannot relay")
	s.save(other, cards, 600)
	time.Sleep(300 * time.Millisecond) // three duplicate windows
	b.start()
	s.awaitGrowth(50)
	stop()
	s.audit(other, s.loans, cards)
}

func TestARepositoryThatIsPurgedDuringAnOutageIsStillRelayed(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	s := prepare(t, 1, b.address).start()
	s.holder()
	b.kill()
	s.save(0, s.loans, 3)
	s.Admin.Delete(s.loans.Path).Want(t, http.StatusNoContent)
	trash := tc.API + "/tenants/default/trash"
	s.Admin.Delete(trash+"/"+s.Admin.Get(trash).Column(t, "repos", "id")[0]).Want(t, http.StatusNoContent)
	require.NoError(t, s.Nodes[0].Stop())
	require.NoError(t, s.Nodes[0].Start()) // a node reaps as it starts
	b.start()
	eventually(t, func(c *assert.CollectT) {
		info, err := s.stream().Info(t.Context(), jetstream.WithSubjectFilter("cairn.content.file.*.*.default.loans"))
		require.NoError(c, err)
		require.Equal(c, map[string]uint64{"cairn.content.file.v1.create.default.loans": 3}, info.State.Subjects)
	})
}

func TestABatchInFlightLandsOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ holdsAnswer, freezes, atomic bool }{
		"the relay freezes, and its batch arrives after another's": {freezes: true, atomic: true},
		"the relay freezes before it hears that its batch landed":  {freezes: true, holdsAnswer: true, atomic: true},
		"the relay is cut off from a stream without batches":       {holdsAnswer: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBroker(t).start()
			g, s := newGate(t, b, c.holdsAnswer), prepare(t, 2, b.address)
			s.configure(func(config *jetstream.StreamConfig) { config.AllowAtomicPublish = c.atomic })
			s.Nodes[0].Options.Args = []string{"--nats-url", g.address}
			s.start(s.Nodes[0]).holder()
			require.NoError(t, s.Nodes[1].Start())
			s.save(1, s.loans, 3)
			s.await(1, s.loans)

			g.armed.Store(true)
			s.save(1, s.loans, 20)
			<-g.caught
			if c.freezes {
				freezeWithTheLock(s)
			}
			s.save(1, s.loans, 5)
			s.audit(1, s.loans)

			g.open()
			require.NoError(t, s.Nodes[0].Signal(syscall.SIGCONT))
			s.save(0, s.loans, 5)
			require.NoError(t, s.Nodes[1].Stop())
			s.save(0, s.loans, 5)
			s.audit(0, s.loans)
		})
	}
}

// freezeWithTheLock stops node 0, and keeps the ledger with the lease locked as if it had stopped in mid-turn.
func freezeWithTheLock(s *site) {
	lock := flock.New(s.Path(".cairn", "ledgers", ".cluster.git", "cairn.lock"))
	require.NoError(s.t, lock.Lock())
	s.t.Cleanup(func() { assert.NoError(s.t, lock.Close()) })
	require.NoError(s.t, s.Nodes[0].Signal(syscall.SIGSTOP))
}

func TestThreeServersOutliveTheDeathOfTheLeader(t *testing.T) {
	t.Parallel()
	brokers := []*broker{newBroker(t), newBroker(t), newBroker(t)}
	routes, urls := []string{freeAddress(t), freeAddress(t), freeAddress(t)}, make([]string, 3)
	for i, b := range brokers {
		b.config += fmt.Sprintf("server_name: %q\ncluster { name: test, listen: %q, routes: [\"nats://%s\"] }", b.address, routes[i], strings.Join(routes, `", "nats://`))
		urls[i] = b.start().address
	}
	s := prepare(t, 2, strings.Join(urls, ",")).start()
	cards := s.AddRepo(t, "default", "cards")
	s.holder()
	require.Equal(t, 3, s.stream().CachedInfo().Config.Replicas)
	stop := s.load(0, s.loans, cards)
	s.awaitGrowth(100)

	leader := brokers[slices.Index(urls, s.stream().CachedInfo().Cluster.Leader)]
	leader.kill()
	s.awaitGrowth(100)
	leader.start()
	s.awaitGrowth(100)
	stop()
	s.audit(0, s.loans, cards)
	require.Equal(t, 1, strings.Count(s.Output(), "the stream is new"), "a new leader has the same stream")
}

// remember returns a function that makes the broker lose all that it takes from now on.
func (b *broker) remember() (rollBack func()) {
	b.kill()
	earlier := filepath.Join(b.t.TempDir(), "store")
	require.NoError(b.t, os.CopyFS(earlier, os.DirFS(b.store())))
	b.start()
	return func() {
		b.kill()
		require.NoError(b.t, os.RemoveAll(b.store()))
		require.NoError(b.t, os.Rename(earlier, b.store()))
		b.start()
	}
}

func TestWhatTheBrokerLosesIsSentAgain(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	s := prepare(t, 1, b.address).start()
	s.save(0, s.loans, 10)
	s.await(0, s.loans)
	rollBack := b.remember()
	cards := s.AddRepo(t, "default", "cards")
	s.save(0, s.loans, 10)
	s.save(0, cards, 10)
	s.await(0, s.loans, cards)
	require.NoError(t, s.Nodes[0].Stop()) // so it has saved its position
	rollBack()
	require.NoError(t, s.Nodes[0].Start())
	s.audit(0, s.loans, cards)
	require.Contains(t, s.Output(), "has lost its newest messages")
}

func TestARestoredClusterRepeatsNothingAndSkipsNothing(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	s := prepare(t, 1, b.address).start()
	binary, err := tc.Binary()
	require.NoError(t, err)
	backup := filepath.Join(t.TempDir(), "backup")
	cairn := func(verb string, c *site) {
		out, err := exec.CommandContext(t.Context(), binary, verb, backup, "--git-dir", c.Path()).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	s.save(0, s.loans, 4)
	s.holder()
	b.kill() // so the backup has events that its position does not count
	s.save(0, s.loans, 5)
	cairn("backup", s)
	b.start()
	s.save(0, s.loans, 10)
	before := s.audit(0, s.loans)[s.journal(s.loans)]
	s.Nodes[0].Kill()

	next := prepare(t, 1, b.address)
	next.id, next.loans = s.id, s.loans
	cairn("restore", next)
	require.NoError(t, next.Nodes[0].Start())
	next.save(0, s.loans, 3)
	after := next.await(0, s.loans)[next.journal(s.loans)][len(before):]
	require.Equal(t, span(len(before)-9, len(before)-7), sequences(after))
	require.NotEqual(t, before[0].Epoch, after[0].Epoch)
}

func TestTwoClustersShareTheStream(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	ours, theirs := prepare(t, 1, b.address).start(), prepare(t, 1, b.address).start()
	stopOurs, stopTheirs := ours.load(0, ours.loans), theirs.load(0, theirs.loans)
	ours.save(0, ours.loans, 900)
	theirs.save(0, theirs.loans, 900)
	ours.awaitGrowth(300)
	stopOurs()
	ours.Nodes[0].Kill()
	require.NoError(t, ours.Nodes[0].Start())
	stopOurs = ours.load(0, ours.loans)
	ours.holder()
	stopOurs()
	stopTheirs()
	ours.audit(0, ours.loans)
	theirs.audit(0, theirs.loans)
}
