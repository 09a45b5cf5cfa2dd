package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func (n node) history(path string, pageSize int) (ids []string) {
	for start := ""; ; {
		page, next, err := n.view("").History(n.t.Context(), path, start, pageSize)
		require.NoError(n.t, err)
		for _, revision := range page {
			ids = append(ids, revision.ID)
		}
		if start = next; next == "" {
			return ids
		}
	}
}

func numberedLines(n int, word string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, word, "line", i)
	}
	return text.String()
}

func TestHistoryFollowsMovesAsGitDoes(t *testing.T) {
	t.Parallel()
	n, text := emptyRepo(t), numberedLines(20, "rate")
	n.save(create("d/a.txt", text), create("d/twin.txt", text), create("other", "1"))
	n.save(replace("d/a.txt", text+"two\n"))
	n.save(replace("other", "2"))
	n.save(Change{Op: Move, From: "d", Path: "e/f"})
	n.save(Change{Op: Move, From: "e/f/a.txt", Path: "b.txt"}, replace("b.txt", text+"three\n"))
	n.save(replace("b.txt", ""))

	want := strings.Fields(n.git("log", "--follow", "--format=%H", "--", "b.txt"))
	require.Len(t, want, 5)
	for _, pageSize := range []int{1, 2, 50} {
		require.Equal(t, want, n.history("b.txt", pageSize))
	}
	require.Equal(t, want[1:], n.history("e/f", 50), "a folder is followed too")
	_, _, err := n.view("").History(t.Context(), "never", "", 50)
	require.ErrorIs(t, err, ErrNotFound)
}

func TestHistoryThroughMergesMatchesGit(t *testing.T) {
	t.Parallel()
	dir := gittest.Work(t, map[string]string{"f": numberedLines(30, "x"), "g": "0"})
	for i := range 4 {
		edit := func(line int) {
			text, err := os.ReadFile(filepath.Join(dir, "f"))
			require.NoError(t, err)
			gittest.Commit(t, dir, "edit", map[string]string{"f": strings.Replace(string(text), fmt.Sprintf("line %d\n", line), "changed\n", 1)})
		}
		gittest.Run(t, dir, "checkout", "-qB", "side")
		edit(i)
		edit(10 + i)
		gittest.Commit(t, dir, "longer than main", nil)
		gittest.Run(t, dir, "checkout", "-q", "main")
		if gittest.Commit(t, dir, "aside", map[string]string{"g": fmt.Sprint(i + 1)}); i%2 == 0 {
			edit(20 + i)
		}
		gittest.Run(t, dir, "merge", "-q", "--no-edit", "side")
	}
	n := clonedRepo(t, dir)
	for _, pageSize := range []int{1, 3, 50} {
		require.ElementsMatch(t, strings.Fields(n.git("log", "--format=%H", "--", "f")), n.history("f", pageSize))
		require.ElementsMatch(t, strings.Fields(n.git("log", "--format=%H")), n.history("", pageSize))
	}
}

func TestShallowAndBorrowedRepositoriesAreServed(t *testing.T) {
	t.Parallel()
	dir := gittest.Work(t, map[string]string{"f": "1"})
	gittest.Commit(t, dir, "second", map[string]string{"f": "2"})
	shallow := clonedRepo(t, dir, "--depth=1")
	shallow.save(replace("f", "3"))
	require.Len(t, shallow.history("f", 50), 2)

	borrowing := clonedRepo(t, dir, "--reference", dir)
	require.Equal(t, "2", borrowing.read("", "f"))
}

func TestManyScatteredEditsShowAsJustThoseLines(t *testing.T) {
	t.Parallel()
	n, text := emptyRepo(t), numberedLines(20_000, "row")
	n.save(create("f", text))
	old := n.view("")
	n.save(replace("f", strings.ReplaceAll(text, "7\n", "seven\n")))
	files, _, err := n.view("").Compare(old, "f", "", 1)
	require.NoError(t, err)
	require.Equal(t, 2000, strings.Count(files[0].Patch, "\n-row"))
}

func TestCompareFollowsFilesThatChangedAsTheyMoved(t *testing.T) {
	t.Parallel()
	n, rules, fees := emptyRepo(t), numberedLines(40, "rule"), numberedLines(40, "fee")
	n.save(create("a/rules", rules), create("a/fees", fees), create("a/gone", "bye\n"))
	old := n.view("")
	n.save(Change{Op: Delete, Path: "a"}, create("b/law", rules+"one\n"), create("b/law2", rules+"one\ntwo\n"), create("b/fees", fees+"more\n"))

	for at, want := range map[string][]string{
		"":  {"delete a/gone", "move b/fees a/fees", "move b/law a/rules", "create b/law2"},
		"b": {"move b/fees a/fees", "move b/law a/rules", "create b/law2"},
	} {
		files, _, err := n.view("").Compare(old, at, "", 10)
		require.NoError(t, err)
		var got []string
		for _, f := range files {
			got = append(got, strings.TrimSpace(fmt.Sprint(f.Change, " ", f.Path, " ", f.From)))
			if f.Change == Moved {
				require.Equal(t, 1, strings.Count(f.Patch, "\n+")-1, f.Patch)
			}
		}
		require.Equal(t, want, got)
	}
}

func TestCompareGivesPatchesThatGitApplies(t *testing.T) {
	t.Parallel()
	text := numberedLines(40, "rule")
	dir := gittest.Work(t, map[string]string{"edit": text, "gone": "bye\n", "bin": "\x00\x01", "old": "moving\n"})
	n := clonedRepo(t, dir)
	old := n.view("")
	edited := strings.Replace(text, "line 7\n", "line seven\n", 1) + "no newline"
	n.save(replace("edit", edited), Change{Op: Delete, Path: "gone"}, replace("bin", "\x00\x02"), Change{Op: Move, From: "old", Path: "new"})

	files, next, err := n.view("").Compare(old, "", "", 10)
	require.NoError(t, err)
	require.Empty(t, next)
	var summary []string
	var patch string
	for _, f := range files {
		summary, patch = append(summary, strings.TrimSpace(fmt.Sprint(f.Change, " ", f.Path, " ", f.From+f.Omitted))), patch+f.Patch
	}
	require.Equal(t, []string{"update bin binary", "update edit", "delete gone", "move new old"}, summary)
	apply := gittest.Command(dir, "apply")
	apply.Stdin = strings.NewReader(patch)
	out, err := apply.CombinedOutput()
	require.NoError(t, err, "%s", out)
	applied, err := os.ReadFile(filepath.Join(dir, "edit"))
	require.NoError(t, err)
	require.Equal(t, edited, string(applied))
}
