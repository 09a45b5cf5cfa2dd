package repo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFrozenRepositoryRefusesASaveThatWasLetInEarlier(t *testing.T) {
	t.Parallel()
	path, name := t.TempDir(), Name{"acme", "docs"}
	node, err := Open(path, Options{})
	require.NoError(t, err)
	defer node.Close()
	mover, err := Open(path, Options{})
	require.NoError(t, err)
	defer mover.Close()
	admitted, err := node.Create(t.Context(), name)
	require.NoError(t, err)
	save := func() error {
		_, err := admitted.Repo().Commit(t.Context(), Save{Actor: Actor{Name: "ana", Email: "ana@example.com"}, Changes: []Change{{Op: Put, Path: "a.txt", Content: Bytes([]byte("x"))}}})
		return err
	}
	require.NoError(t, mover.Freeze(t.Context(), name.Tenant, true))
	require.ErrorIs(t, save(), ErrBusy)
	require.NoError(t, mover.Freeze(t.Context(), name.Tenant, false))
	require.NoError(t, save())
}
