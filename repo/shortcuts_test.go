package repo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/lineage"
)

// grow adds commits to main, with now and then a side branch that is merged. The files
// under hot change all the time, and the others seldom. Each content is new, so nothing is a rename.
func (n node) grow(random *rand.Rand, first, count int) {
	var script strings.Builder
	edit := func(at int) string {
		name := fmt.Sprint("hot/", random.IntN(3))
		if random.IntN(8) == 0 {
			if name = fmt.Sprint([]string{"", "d/", "d/é/"}[random.IntN(3)], "cold", random.IntN(5)); random.IntN(5) == 0 {
				return "D " + name + "\n"
			}
		}
		return fmt.Sprintf("M 644 inline %s\ndata <<E\n%d\nE\n", name, at)
	}
	commit := func(branch string, at int, rest string) {
		fmt.Fprintf(&script, "commit refs/heads/%s\ncommitter A <a@example.com> %d +0000\ndata 0\n%s", branch, 2_000_000_000+at, rest)
	}
	commit("main", first, "from refs/heads/main^0\n"+edit(first))
	for at := first + 1; at < first+count; at++ {
		if random.IntN(20) > 0 {
			commit("main", at, edit(at))
			continue
		}
		aside := fmt.Sprintf("M 644 inline d/side%d\ndata <<E\n%d\nE\n", random.IntN(3), at)
		commit("side", at, "from refs/heads/main\n"+aside)
		commit("main", at+1, edit(at+1))
		commit("main", at+2, "merge refs/heads/side\n"+aside)
		at += 2
	}
	load := gittest.Command(n.bare(), "fast-import", "--quiet", "--force")
	load.Stdin = strings.NewReader(script.String())
	out, err := load.CombinedOutput()
	require.NoError(n.t, err, "%s", out)
	_, err = n.now().repo.Survey(n.t.Context())
	require.NoError(n.t, err)
}

func TestIndexedHistoryMatchesGit(t *testing.T) {
	t.Parallel()
	random, cache := rand.New(rand.NewPCG(testSeed(t), 11)), t.TempDir()
	n := clonedRepo(t, gittest.Work(t, map[string]string{"d/é/old": "0", "d/old": "1", "old": "2"}))
	for round := range 4 {
		n.grow(random, 1000*round, 60+random.IntN(150))
		if round == 2 { // a crash has torn a run
			files, err := filepath.Glob(filepath.Join(cache, "history/*/*"))
			require.NoError(t, err)
			require.NoError(t, os.Truncate(files[0], 100))
		}
		restarted := openNode(t, n.root)
		restarted.CacheIn(cache)
		view := restarted.view("")
		r := view.repo
		require.NoError(t, r.lineage().Extend(t.Context(), firstParents{r}, view.Commit))
		reached, _ := r.lineage().Skip(&lineage.Cursor{}, view.Commit, "d/", map[string]bool{"old": true}, ObjectID{})
		require.Equal(t, n.git("rev-list", "--max-parents=0", "main"), reached.String(), "one leap reaches the first commit")

		for _, path := range []string{"old", "d", "d/é", "hot/1", "cold1", "d/cold2", "d/é/cold3", "d/side0"} {
			if want := strings.Fields(n.git("log", "--format=%H", "--", path)); len(want) > 0 {
				require.Equal(t, want, restarted.history(strings.ReplaceAll(path, "é", "e\u0301"), 7), path)
			}
		}
		for _, folder := range []string{"", "d", "d/é"} {
			restarted.wantLatestAsGit(folder)
		}
	}
}

func TestASaveTellsTheIndexWhatItsTreesWould(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	last := n.save(create("d/é/a", "1"), create("d/b", "1"), create("c", "1")).Commit
	for _, changes := range [][]Change{
		{replace("d/e\u0301/a", "2")},
		{replace("c", "2")},
		{create("d/new/e", "2")},
		{replace("d/b", "3"), replace("c", "3")},
		{{Op: Move, From: "d/b", Path: "b"}},
	} {
		next := n.save(changes...).Commit
		paths := func(n node) (paths []string) {
			require.NoError(t, firstParents{n.view("").repo}.Changes(last, next, func(path string) { paths = append(paths, path) }))
			return paths
		}
		require.NotEmpty(t, paths(n))
		require.ElementsMatch(t, paths(openNode(t, n.root)), paths(n))
		last = next
	}
}

func TestCommitsThatArriveWithFewEventsAreIndexed(t *testing.T) {
	t.Parallel()
	n := clonedRepo(t, gittest.Work(t, map[string]string{"old": "0"}))
	n.now().PrepareHistory()
	var script strings.Builder
	for i := range 2 * prepareEvery { // they change no file, and so have no event
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", 2_000_000_000+i)
		if i == 0 {
			script.WriteString("from refs/heads/main^0\n")
		}
	}
	load := gittest.Command(n.bare(), "fast-import", "--quiet")
	load.Stdin = strings.NewReader(script.String())
	require.NoError(t, load.Run())
	r := n.now().repo
	_, err := r.Survey(t.Context())
	require.NoError(t, err)
	require.True(t, r.lineage().lacks(r, n.view("").Commit))

	n.now().PrepareHistory()
	require.Eventually(t, func() bool { return r.dir.HistoriesBehind() == 0 }, time.Minute, time.Millisecond)
	require.False(t, r.lineage().lacks(r, n.view("").Commit))
}
