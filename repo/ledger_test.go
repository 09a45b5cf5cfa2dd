package repo

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/journal"
)

func openTwo(t *testing.T) (a, b *Directory) {
	root := t.TempDir()
	open := func(node string) *Directory {
		d, err := Open(root, Options{Node: node})
		require.NoError(t, err)
		t.Cleanup(d.Close)
		return d
	}
	return open("a"), open("b")
}

func TestATransactionIsAllOrNothingAcrossNodes(t *testing.T) {
	a, b := openTwo(t)
	refused, done := errors.New("refused"), make(chan error)
	for i := range 60 {
		go func() {
			done <- []*Directory{a, b}[i%2].Transact(t.Context(), "acme", func(tx *Tx) error {
				var count int
				_, err := tx.Get("count", &count)
				tx.Set("count", count+1)
				if tx.Emit("counted", System, count+1); i%3 == 0 {
					return refused
				}
				return err
			})
		}()
	}
	for range 60 {
		if err := <-done; err != nil {
			require.ErrorIs(t, err, refused)
		}
	}
	ledger, err := b.Ledger(t.Context(), "acme")
	require.NoError(t, err)
	events, err := ledger.EventsBefore(ledger.Sequence()+1, 100)
	require.NoError(t, err)
	require.Len(t, events, 40)
	for _, e := range events {
		require.Equal(t, strconv.FormatUint(e.Sequence, 10), string(e.Data))
	}
	other, err := a.Ledger(t.Context(), NoTenant)
	require.NoError(t, err)
	require.Zero(t, other.Sequence())
}

func TestLargeMessagesAreReadInPagesOfBoundedSize(t *testing.T) {
	a, _ := openTwo(t)
	const turns, each, size = 24, 16, 64 << 10
	for range turns {
		require.NoError(t, a.Transact(t.Context(), "acme", func(tx *Tx) error {
			for range each {
				tx.Emit("large", System, strings.Repeat("x", size))
			}
			return nil
		}))
	}
	s, err := a.Ledger(t.Context(), "acme")
	require.NoError(t, err)
	for _, from := range []string{"segments", "archives"} {
		for after := uint64(0); after < turns*each; {
			events, err := s.Events(after)
			require.NoError(t, err, from)
			require.Equal(t, after+1, events[0].Sequence, from)
			require.LessOrEqual(t, len(events)*size, 2*journal.PageBytes+each*size, from)
			after += uint64(len(events))
		}
		require.NoError(t, s.journal.Compact(s.state, a.ScratchDir()))
	}
}

func TestALedgerIsTakenFromANodeThatFreezesInMidTurn(t *testing.T) {
	t.Parallel()
	a, b := openTwo(t)
	frozen, thaw, done := make(chan struct{}, 2), make(chan struct{}), make(chan error)
	wake := sync.OnceFunc(func() { close(thaw) })
	defer wake()
	go func() {
		done <- a.Transact(t.Context(), NoTenant, func(tx *Tx) error {
			frozen <- struct{}{}
			<-thaw
			tx.Emit("late", System, nil)
			return nil
		})
	}()
	<-frozen
	require.NoError(t, b.Transact(t.Context(), NoTenant, func(tx *Tx) error {
		tx.Emit("meanwhile", System, nil)
		return nil
	}))
	wake()
	require.NoError(t, <-done)
	ledger, err := b.Ledger(t.Context(), NoTenant)
	require.NoError(t, err)
	require.Equal(t, []string{"meanwhile", "late"}, topicsIn(t, ledger))
}

func topicsIn(t *testing.T, s *Snapshot) (topics []string) {
	events, err := s.Events(0)
	require.NoError(t, err)
	for _, e := range events {
		topics = append(topics, e.Topic)
	}
	return topics
}

func TestARepositoryThatIsOnlyFollowedIsIntroduced(t *testing.T) {
	t.Parallel()
	a, b := openTwo(t)
	name := Name{"acme", "loans"}
	_, err := a.Create(t.Context(), name)
	require.NoError(t, err)
	var ledger *Snapshot
	require.Eventually(t, func() bool {
		if _, err = b.Peek(t.Context(), name); err == nil {
			ledger, err = b.Ledger(t.Context(), "acme")
		}
		return err == nil && ledger.Sequence() > 0
	}, time.Minute, 100*time.Millisecond)
	require.Equal(t, []string{TopicRepoCreate}, topicsIn(t, ledger))
}

func TestAPurgedRepositorysJournalStaysWhileItIsAwaited(t *testing.T) {
	t.Parallel()
	a, b := openTwo(t)
	ctx, name := t.Context(), Name{"acme", "loans"}
	made, err := a.CreateAs(ctx, name, "ana")
	require.NoError(t, err)
	require.NoError(t, a.Delete(ctx, name, "ana"))
	require.NoError(t, a.Purge(ctx, "acme", made.ID(), "ana"))
	_, err = b.Restore(ctx, "acme", made.ID(), "", "ana")
	require.ErrorIs(t, err, ErrNotFound)
	require.NoError(t, b.Reap(ctx, func(context.Context, *Snapshot) (bool, error) { return true, nil }))

	names, err := b.Journals("acme")
	require.NoError(t, err)
	require.Len(t, names, 2)
	left, err := b.Peek(ctx, names[1])
	require.NoError(t, err)
	require.Equal(t, []any{name, made.ID(), made.Epoch()}, []any{left.Origin(), left.ID(), left.Epoch()})
	require.Equal(t, []string{TopicRepoDelete}, topicsIn(t, left))
	require.NoDirExists(t, left.repo.path+"/objects")

	require.NoError(t, a.Reap(ctx))
	_, err = b.Peek(ctx, names[1])
	require.ErrorIs(t, err, ErrNotFound)
	ledger, err := b.Ledger(ctx, "acme")
	require.NoError(t, err)
	require.Equal(t, []string{TopicRepoCreate, TopicRepoPurge}, topicsIn(t, ledger))
}

func TestManyUnusedRepositoriesAreSurveyedLessOften(t *testing.T) {
	t.Parallel()
	d, _ := openTwo(t)
	name := Name{"acme", "loans"}
	made, err := d.Create(t.Context(), name)
	require.NoError(t, err)
	r := made.repo
	surveys := func(age time.Duration) bool {
		then := uptime() - int64(age)
		r.surveyed.Store(then)
		_, err := d.Peek(t.Context(), name)
		require.NoError(t, err)
		return r.surveyed.Load() != then
	}
	require.True(t, surveys(5*time.Second))
	d.mu.Lock()
	for i := range 1000 {
		d.repos[strconv.Itoa(i)] = r
	}
	d.mu.Unlock()
	require.False(t, surveys(5*time.Second))
	require.True(t, surveys(40*time.Second))

	require.NoError(t, r.submit(t.Context(), &job{plan: func(t *turn) error {
		h := Hold{Path: "a", Ref: firstBranch, Owner: "ana", Expires: t.now}
		t.setHold(h.Key(), &h)
		return nil
	}}))
	require.True(t, surveys(5*time.Second), "a lock has expired")
}
