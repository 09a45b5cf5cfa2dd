package repo_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestALeaseHasOneHolderAndFencesTheOneBefore(t *testing.T) {
	t.Parallel()
	type term struct {
		held  context.Context
		lease repo.Lease
		dir   *repo.Directory
	}
	path, terms := t.TempDir(), make(chan term, 2)
	for _, node := range []string{"a", "b"} {
		dir, err := repo.Open(path, repo.Options{Node: node, Log: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		ended := make(chan struct{})
		t.Cleanup(func() { <-ended; dir.Close() })
		go func() {
			defer close(ended)
			dir.Lead(t.Context(), "work", func(held context.Context, l repo.Lease) {
				terms <- term{held, l, dir}
				<-held.Done()
			})
		}()
	}
	first := <-terms
	require.NoError(t, first.dir.Transact(t.Context(), repo.NoTenant, first.lease.Check))
	require.Eventually(t, func() bool {
		ledger, err := first.dir.Ledger(t.Context(), repo.NoTenant)
		return err == nil && ledger.Entries().Lease("work").Expires.After(first.lease.Expires)
	}, time.Minute, 50*time.Millisecond, "it is renewed")
	require.Empty(t, terms)

	first.dir.Close() // from now on it can neither renew nor free the lease
	second := <-terms
	require.Error(t, first.held.Err(), "the first holder has stopped by now")
	require.Greater(t, second.lease.Fence, first.lease.Fence)
	require.ErrorIs(t, second.dir.Transact(t.Context(), repo.NoTenant, first.lease.Check), repo.ErrLeaseLost)
}
