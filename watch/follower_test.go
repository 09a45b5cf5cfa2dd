package watch_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestAStreamIsPolledAmongMoreRepositoriesThanThereAreSpareLooks(t *testing.T) {
	t.Parallel()
	dirs, hubs := twoFeedNodes(t, func() bool { return true })
	ctx := t.Context()
	var last *repo.Snapshot
	for i := range 80 {
		name := repo.Name{Tenant: "acme", Repo: fmt.Sprint("r", i)}
		_, err := dirs[0].Create(ctx, name)
		require.NoError(t, err)
		last, err = dirs[0].Snapshot(ctx, name)
		require.NoError(t, err)
	}
	w := hubs[0].NewWatcher()
	defer w.Close()
	w.Add(last.Repo(), last.Sequence())

	// A deletion moves no ref, and its notice is lost, so only a poll can find it.
	require.NoError(t, dirs[1].Delete(ctx, last.Repo().Name(), "ana"))
	require.Eventually(t, func() bool {
		_, _, err := w.Next()
		return err != nil
	}, repo.Deadline, repo.Deadline/1000)
}
