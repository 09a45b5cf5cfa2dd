package watch_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

// lossyBus joins hubs in one process, and drops what its owner says.
type lossyBus struct {
	mu        sync.Mutex
	listeners map[string][]func([]byte)
	drop      func() bool
}

func (b *lossyBus) Publish(topic string, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, fn := range b.listeners[topic] {
		if !b.drop() {
			fn(data)
		}
	}
}

func (b *lossyBus) Subscribe(topic string, fn func([]byte)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners[topic] = append(b.listeners[topic], fn)
	return nil
}

func twoFeedNodes(t *testing.T, drop func() bool) (dirs [2]*repo.Directory, hubs [2]*watch.Hub) {
	path, log, bus := t.TempDir(), slog.New(slog.DiscardHandler), &lossyBus{listeners: map[string][]func([]byte){}, drop: drop}
	for i := range dirs {
		dir, err := repo.Open(path, repo.Options{Node: fmt.Sprint(i), Log: log})
		require.NoError(t, err)
		t.Cleanup(dir.Close)
		hubs[i], err = watch.Start(dir, bus, log, func(repo.Name) {})
		require.NoError(t, err)
		t.Cleanup(hubs[i].Close)
		dirs[i] = dir
	}
	return dirs, hubs
}

// churn makes, renames, deletes and restores repositories of the tenant acme, and writes to its ledger.
func churn(t *testing.T, random *rand.Rand, dirs [2]*repo.Directory, steps int) {
	var live []repo.Name
	var trash []string
	for step := range steps {
		ctx, dir, fresh := t.Context(), dirs[random.IntN(2)], repo.Name{Tenant: "acme", Repo: fmt.Sprint("r", step)}
		switch op, i := random.IntN(6), random.IntN(max(len(live), 1)); {
		case op == 0 && len(trash) > 0:
			_, err := dir.Restore(ctx, "acme", trash[0], fresh.Repo, "ana")
			require.NoError(t, err)
			live, trash = append(live, fresh), trash[1:]
		case op == 1 || len(live) == 0:
			_, err := dir.Create(ctx, fresh)
			require.NoError(t, err)
			live = append(live, fresh)
		case op == 2:
			s, err := dir.Snapshot(ctx, live[i])
			require.NoError(t, err)
			require.NoError(t, dir.Delete(ctx, live[i], "ana"))
			live, trash = slices.Delete(live, i, i+1), append(trash, s.ID())
		case op == 3:
			dir.Record(ctx, "acme", "cairn.custom.step.v1.take", "ana", step)
			dir.Record(ctx, "other", "cairn.custom.step.v1.take", "ana", step)
		default:
			_, err := dir.Rename(ctx, live[i], fresh.Repo, "ana")
			require.NoError(t, err)
			live[i] = fresh
		}
	}
}

// A reader that keeps stopping and resuming on either node, while journals move
// and a third of the notices are lost, gets each event once and in order.
func TestFollowGivesEveryEventOnceInOrder(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			losses := rand.New(rand.NewPCG(seed, 1))
			dirs, hubs := twoFeedNodes(t, func() bool { return losses.IntN(3) == 0 })
			at, random := watch.Position{}, rand.New(rand.NewPCG(seed, 2))
			read := func(ctx context.Context, stop func(caughtUp bool) bool) {
				for run, err := range hubs[random.IntN(2)].Follow(ctx, "acme", at) {
					assert.NoError(t, err)
					for _, e := range run.Events {
						at[run.Journal]++
						assert.Equal(t, at[run.Journal], e.Sequence)
						assert.Equal(t, "acme", e.Tenant)
					}
					if stop(len(run.Events) == 0) {
						return
					}
				}
			}
			churning, done := context.WithCancel(t.Context())
			var reader sync.WaitGroup
			defer reader.Wait()
			defer done()
			reader.Go(func() {
				for churning.Err() == nil {
					read(churning, func(bool) bool { return random.IntN(8) == 0 })
				}
			})
			churn(t, rand.New(rand.NewPCG(seed, 3)), dirs, 50)
			done()
			reader.Wait()
			read(t.Context(), func(caughtUp bool) bool { return caughtUp })

			want := watch.Position{}
			names, err := dirs[0].Journals("acme")
			require.NoError(t, err)
			for _, name := range names {
				s, err := dirs[0].Peek(t.Context(), name)
				require.NoError(t, err)
				if s.Sequence() > 0 {
					want[s.ID()] = s.Sequence()
				}
			}
			require.NotEmpty(t, want)
			require.Equal(t, want, at)
		})
	}
}

func TestHeadsFindChangesWithAndWithoutNotices(t *testing.T) {
	dirs, hubs := twoFeedNodes(t, func() bool { return true })
	sequence := func(asOf time.Time) (watch.Heads, uint64) {
		heads, err := hubs[0].Heads(t.Context(), "acme", asOf)
		require.NoError(t, err)
		require.Len(t, heads.Journals, 1)
		return heads, heads.Journals[0].Sequence()
	}
	record := func(node int) {
		require.NoError(t, dirs[node].Transact(t.Context(), "acme", func(tx *repo.Tx) error {
			tx.Emit("cairn.custom.step.v1.take", "ana", node)
			return nil
		}))
	}
	record(1)
	before, _ := sequence(time.Time{})
	if again, _ := sequence(time.Time{}); again.Journals[0] != before.Journals[0] {
		t.Error("the heads changed although the journal has not")
	}
	record(0)
	require.True(t, hubs[0].Await(t.Context(), before))
	_, got := sequence(time.Time{})
	require.EqualValues(t, 2, got, "this node's own change")
	record(1)
	_, got = sequence(time.Now())
	require.EqualValues(t, 3, got, "a change whose notice was lost, when asked for the present")
	record(1)
	for heads, got := sequence(time.Time{}); got < 4; heads, got = sequence(time.Time{}) {
		require.True(t, hubs[0].Await(t.Context(), heads), "a sweep finds it unasked")
	}
}
