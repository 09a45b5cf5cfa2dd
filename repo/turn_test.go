package repo

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestAHoldEndsOnlyWithItsFile(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("f", "1"), create("g", "1"))
	r := n.now().Repo()
	_, err := r.CreateBranch(t.Context(), "side", "", Actor{Name: "ana"})
	require.NoError(t, err)
	_, err = r.Lock(t.Context(), Claim{Path: "f", Ref: AllBranches, User: "ana"}, time.Hour)
	require.NoError(t, err)

	_, err = r.Commit(t.Context(), Save{Ref: "side", Actor: Actor{Name: "ana"}, Changes: []Change{{Op: Delete, Path: "f"}}})
	require.NoError(t, err)
	n.save(Change{Op: Move, From: "f", Path: "f.old"}, create("f", "2"))
	require.Len(t, n.now().Holds("main", "f"), 1)

	n.save(Change{Op: Delete, Path: "f"})
	require.Empty(t, n.now().Holds(AllBranches, ""))
}

func TestASaveIsCheckedAgainstWhatGitHasJustPushed(t *testing.T) {
	t.Parallel()
	dir := gittest.Work(t, map[string]string{"f": "1"})
	n := clonedRepo(t, dir)
	n.save(replace("f", "1"))
	gittest.Commit(t, dir, "pushed", map[string]string{"f": "2"})
	gittest.Run(t, dir, "push", "-q", n.bare(), "main")

	require.True(t, n.save(replace("f", "1")).Changed)
	require.Equal(t, "1", n.git("show", "main:f"))
}

func TestABrokenBranchHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("f", "1"))
	r := n.now().Repo()
	for _, branch := range []string{"alias", "emptied"} {
		_, err := r.CreateBranch(t.Context(), branch, "", Actor{Name: "ana"})
		require.NoError(t, err)
	}
	n.git("symbolic-ref", "refs/heads/alias", "refs/heads/main")
	require.NoError(t, os.Truncate(filepath.Join(n.bare(), "refs/heads/emptied"), 0))

	for branch, want := range map[string]error{"alias": ErrNotFound, "emptied": ErrConflict} {
		_, err := r.Commit(t.Context(), Save{Ref: branch, Changes: []Change{replace("f", "2")}})
		require.ErrorIs(t, err, want)
	}
	require.True(t, n.save(replace("f", "3")).Changed)
}

func TestACopyThatWasOpenedBeforeItsJournalArrivedStaysOneRepository(t *testing.T) {
	t.Parallel()
	original := emptyRepo(t)
	original.save(create("f", "1"))
	time.Sleep(2 * time.Millisecond) // ids sort by the millisecond
	n := clonedRepo(t, original.bare())
	id := n.now().ID()
	require.NoError(t, os.CopyFS(filepath.Join(n.bare(), "cairn/journal"), os.DirFS(filepath.Join(original.bare(), "cairn/journal"))))
	require.Equal(t, id, openNode(t, n.root).now().ID())
}
