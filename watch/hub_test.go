package watch

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

type noBus struct{}

func (noBus) Publish(string, []byte)               {}
func (noBus) Subscribe(string, func([]byte)) error { return nil }

func TestACrowdedHubFollowsARepositoryAgainAtItsNextUse(t *testing.T) {
	t.Parallel()
	log := slog.New(slog.DiscardHandler)
	dir, err := repo.Open(t.TempDir(), repo.Options{Log: log})
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	h, err := Start(dir, noBus{}, log, func(repo.Name) {})
	require.NoError(t, err)
	t.Cleanup(h.Close)
	name := repo.Name{Tenant: "acme", Repo: "loans"}
	_, err = dir.Create(t.Context(), name)
	require.NoError(t, err)

	h.mu.Lock()
	first := h.followers[name]
	for i := range maxFollowers {
		h.followers[repo.Name{Repo: fmt.Sprint(i)}] = &follower{streams: 1}
	}
	for h.followers[name] != nil { // it picks at random
		h.makeRoom()
	}
	left := len(h.followers)
	h.mu.Unlock()
	require.Equal(t, maxFollowers, left, "those with a stream stay")
	<-first.dismissed

	_, err = dir.Snapshot(t.Context(), name)
	require.NoError(t, err)
	h.mu.Lock()
	defer h.mu.Unlock()
	require.NotNil(t, h.followers[name])
}
