package repo

import (
	"runtime"
	"strconv"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"
)

func TestUnusedHandlesAreLetGoAndNoneIsEverDoubled(t *testing.T) {
	t.Parallel()
	n, ctx := emptyRepo(t), t.Context()
	inUse := n.now().repo
	dormant := func(name string) *Repo {
		s, err := n.Create(ctx, Name{"acme", name})
		require.NoError(t, err)
		_, err = s.repo.Commit(ctx, Save{Actor: Actor{Name: "ana"}, Message: "Add", Changes: []Change{create("a", "1")}})
		require.NoError(t, err)
		view, err := s.repo.Latest().At("")
		require.NoError(t, err)
		_, _, err = view.Latest(ctx, "")
		require.NoError(t, err)
		s.repo.used.Store(0)
		return s.repo
	}
	followed, unused := dormant("followed"), weak.Make(dormant("unused"))
	require.Zero(t, n.restHandles()+n.restHandles(), "a few are kept")

	n.mu.Lock()
	for i := range keptHandles {
		n.repos[strconv.Itoa(i)] = inUse
	}
	n.mu.Unlock()
	require.Equal(t, 2, n.restHandles())
	require.Eventually(t, func() bool { runtime.GC(); return unused.Value() == nil }, Deadline, Deadline/1000)
	_, err := n.Snapshot(ctx, Name{"acme", "unused"})
	require.NoError(t, err)
	again, err := n.Peek(ctx, followed.name)
	require.NoError(t, err)
	require.Same(t, followed, again.repo)

	require.Zero(t, n.restHandles(), "it has just been asked for")
	require.Equal(t, 1, n.restHandles())
	require.NoError(t, openNode(t, n.root).Delete(ctx, followed.name, "ana"))
	require.ErrorIs(t, followed.Refresh(ctx), ErrNotFound)
	require.True(t, hasLeft(again))
}
