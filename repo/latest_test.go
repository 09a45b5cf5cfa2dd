package repo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func (n node) wantLatestAsGit(folder string) {
	found, complete, err := n.view("").Latest(n.t.Context(), folder)
	require.NoError(n.t, err)
	require.True(n.t, complete)
	entries, _, err := n.view("").List(folder, "", 1000)
	require.NoError(n.t, err)
	require.Len(n.t, found, len(entries))
	for _, e := range entries {
		require.Equal(n.t, n.git("log", "-1", "--format=%H", "--", path.Join(folder, e.Name)), found[e.Name].ID, e.Name)
	}
}

func TestLatestMatchesGit(t *testing.T) {
	t.Parallel()
	random, work := rand.New(rand.NewPCG(testSeed(t), 5)), gittest.Work(t, map[string]string{"d/old": "0", "old": "0"})
	for round := range 5 {
		for _, branch := range []string{"side", "main"} {
			gittest.Run(t, work, "checkout", "-qB", branch, "main")
			for i := range 3 {
				name := fmt.Sprint([]string{"", "d/", "d/e/"}[random.IntN(3)], branch, random.IntN(3))
				gittest.Commit(t, work, "edit", map[string]string{name: fmt.Sprint(round, i)})
			}
		}
		gittest.Run(t, work, "merge", "-q", "--no-edit", "side")
	}
	n := clonedRepo(t, work)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, complete, err := n.view("").Latest(ended, "d")
	require.NoError(t, err)
	require.False(t, complete)
	for i := range 2 { // the second builds on the first
		n.wantLatestAsGit("")
		n.wantLatestAsGit("d")
		n.wantLatestAsGit("d/e")
		n.save(create(fmt.Sprint("d/new", i), "1"), replace("old", fmt.Sprint(i+1)))
	}
}

func TestLatestGoesBackOnlyAsFarAsItIsAsked(t *testing.T) {
	n := emptyRepo(t)
	n.save(create("a/old", "0"), create("b/c/old", "0"), create("b/d/old", "0"))
	for i := range 20 {
		n.save(create(fmt.Sprint([]string{"a/", "b/c/", "b/d/", "top"}[i%4], i), "1"))
	}
	view := n.view("")
	found, complete, err := view.Latest(t.Context(), "a", "16")
	require.NoError(t, err)
	require.True(t, complete)
	require.Equal(t, "Create a/16", found["16"].Message)
	w, _ := latestWalks.Peek(latestKey{n.now().ID(), view.Commit, "a"})
	require.Len(t, w.found, 1)
	for _, folder := range []string{"a", "b/c", "b/d", "b"} {
		n.wantLatestAsGit(folder)
	}
}

func TestDeletedListsWhatIsGone(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("d/a", "a"), create("d/b", "b"), create("d/back", "back"), create("d/moved", "moved"), create("top", "top"))
	n.save(moved("d/moved", "elsewhere"))
	n.save(Change{Op: Delete, Path: "top"})
	n.save(Change{Op: Delete, Path: "d"})
	n.save(create("d/back", "again"))
	for _, limit := range []int{1, 50} {
		var contents []string
		for start, more := "", true; more; more = start != "" {
			files, next, err := n.view("").Deleted(t.Context(), "", start, limit)
			require.NoError(t, err)
			for _, f := range files {
				contents = append(contents, n.read(f.Commit, f.Path))
			}
			start = next
		}
		require.Equal(t, []string{"a", "b", "top"}, contents)
	}
	files, _, err := n.view("").Deleted(t.Context(), "d", "", 50)
	require.NoError(t, err)
	require.Len(t, files, 2)
}

func TestFindPutsTheClosestFirst(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	want := []string{"deep/down/Rate", "rates.csv", "old-ra\u0301te.txt", "rate/a.txt", "really-late", "r/a/t/e"}
	for _, name := range append([]string{"other"}, want...) {
		n.save(create(name, name))
	}
	for limit := 1; limit <= len(want); limit++ {
		paths, total, err := n.view("").Find("RÁTE", limit)
		require.NoError(t, err)
		require.Equal(t, []any{want[:limit], len(want)}, []any{paths, total})
	}
}

func TestFindRefusesAListThatIsTooLargeToHold(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("f", ""))
	tree := n.git("rev-parse", "main^{tree}")
	for range 15 { // 32,768 files, with paths of up to 3,800 bytes
		mktree := gittest.Command(n.bare(), "mktree")
		mktree.Stdin = strings.NewReader(fmt.Sprintf("40000 tree %[1]s\tA%[2]s\n40000 tree %[1]s\tB%[2]s\n", tree, strings.Repeat("x", 250)))
		out, err := mktree.Output()
		require.NoError(t, err)
		tree = strings.TrimSpace(string(out))
	}
	_, _, err := n.view(n.git("commit-tree", "-m", "copies", tree)).Find("x", 1)
	require.ErrorIs(t, err, ErrTooLarge)
}
