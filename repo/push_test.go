package repo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

// pushAtomically moves branches to a commit that the repository has.
func (n node) pushAtomically(to ObjectID, branches ...string) {
	x, err := NewExchange(n.Directory, ExchangeOptions{Local: n.t.TempDir()})
	require.NoError(n.t, err)
	request := &wire.Push{Atomic: true}
	for _, branch := range branches {
		request.Commands = append(request.Commands, wire.Command{Name: refs.Heads + branch, Old: tip(n.now().state, branch), New: to})
	}
	push, err := x.Receive(n.now().Repo(), request, strings.NewReader("PACK\x00\x00\x00\x02\x00\x00\x00\x00"))
	require.NoError(n.t, err)
	defer push.Close()
	outcomes, err := push.Apply(n.t.Context(), Pusher{Name: "bob"})
	require.NoError(n.t, err)
	require.Equal(n.t, make([]error, len(branches)), outcomes)
}

// watched is a context that calls a function whenever it is consulted.
type watched struct {
	context.Context
	consulted func()
}

func (w watched) Err() error {
	w.consulted()
	return w.Context.Err()
}

func TestBackupHasAllOfAnAtomicPushOrNone(t *testing.T) {
	n := emptyRepo(t)
	n.save(create("a.txt", "old"))
	for _, branch := range []string{"a", "z"} {
		_, err := n.now().Repo().CreateBranch(t.Context(), branch, "", Actor{Name: "ana"})
		require.NoError(t, err)
	}
	next := n.save(replace("a.txt", "new")).Commit
	to, pushed := filepath.Join(t.TempDir(), "copy.git"), false
	midway := watched{t.Context(), func() {
		if !pushed && disk.Exists(filepath.Join(to, "refs/heads/main")) == nil {
			pushed = true
			n.pushAtomically(next, "a", "z")
		}
	}}
	require.NoError(t, os.Mkdir(to, disk.DirMode))
	require.NoError(t, copyFolder(midway, n.bare(), to, (*copier).repository))
	require.True(t, pushed)
	copied, err := refs.Folder(to).All()
	require.NoError(t, err)
	require.Len(t, copied, 3)
	require.Equal(t, copied["refs/heads/a"], copied["refs/heads/z"])
}
