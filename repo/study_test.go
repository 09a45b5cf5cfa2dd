package repo

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// randomHistory makes a commit on each of the branches c0, c1 and so on, and returns the ancestors of each, with itself.
func randomHistory(t *testing.T, n node, random *rand.Rand, date func(i int) int) (ids []ObjectID, ancestors []map[int]bool) {
	const commits = 40
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/c%d\nmark :%d\ncommitter a <a@example.com> %d +0000\ndata 3\n%03d\n", i, i+1, 1e9+date(i), i)
		ancestors = append(ancestors, map[int]bool{i: true})
		for p, parent := range random.Perm(i)[:min(i, 1+random.IntN(3))] {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge", "merge"}[p], parent+1)
			maps.Copy(ancestors[i], ancestors[parent])
		}
		fmt.Fprintf(&script, "M 644 inline d%d/f%d\ndata 3\n%03d\nM 644 inline own/%d\ndata 0\n", random.IntN(2), random.IntN(3), random.IntN(4), i)
	}
	cmd := gittest.Command(n.bare(), "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(script.String())
	require.NoError(t, cmd.Run())
	for _, hex := range strings.Fields(n.git("for-each-ref", "--sort=version:refname", "--format=%(objectname)")) {
		id, _ := ParseObjectID(hex)
		ids = append(ids, id)
	}
	return ids, ancestors
}

func TestStudyFindsTheCommitsAndPathsThatGitDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(testSeed(t), 0))
	for clock, date := range map[string]func(int) int{
		"right": func(i int) int { return i }, "stopped": func(int) int { return 0 }, "wrong": func(i int) int { return i * 7919 % 41 },
	} {
		n := emptyRepo(t)
		ids, ancestors := randomHistory(t, n, random, date)
		s := newStudy(t.Context(), n.now().Repo().objects, 0, nil)
		number := map[ObjectID]int{} // by tree, which no two commits share
		for i, id := range ids {
			commit, err := s.Commit(id)
			require.NoError(t, err)
			number[commit.Tree] = i
			if clock != "right" {
				continue
			}
			var paths []string
			require.NoError(t, s.touched(&vertex{tree: commit.Tree, parents: commit.Parents}, func(path string) error {
				paths = append(paths, path)
				return nil
			}))
			require.ElementsMatch(t, strings.Fields(n.git("diff-tree", "-r", "-c", "--root", "--no-renames", "--no-commit-id", "--name-only", id.String())), paths)
		}
		for to := range ids {
			whole := map[int]bool{}
			for v, err := range s.ancestry(ids[to : to+1]) {
				require.NoError(t, err)
				whole[number[v.tree]] = true
			}
			require.Equal(t, ancestors[to], whole, "%s clock: c%d", clock, to)
			for from := range ids {
				added, err := s.beyond(ids[to:to+1], ids[from:from+1])
				require.NoError(t, err)
				found := map[int]bool{}
				for _, v := range added {
					found[number[v.tree]] = true
				}
				for i := range ids {
					if isNew := ancestors[to][i] && !ancestors[from][i]; isNew || clock != "wrong" {
						require.Equal(t, isNew, found[i], "%s clock: c%d in c%d..c%d", clock, i, from, to)
					}
				}
				forward := slices.ContainsFunc(added, func(v *vertex) bool { return slices.Contains(v.parents, ids[from]) })
				require.Equal(t, from != to && ancestors[to][from], forward, "%s clock: c%d..c%d", clock, from, to)
			}
		}
	}
}

func TestAncestryRepeatsLittleOfALineThatManyBranchesShare(t *testing.T) {
	t.Parallel()
	const commits, branches = 1000, 10
	n := emptyRepo(t)
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter a <a@example.com> 1000000000 +0000\ndata 0\nM 644 inline f\ndata 4\n%04d\n", i)
	}
	cmd := gittest.Command(n.bare(), "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(script.String())
	require.NoError(t, cmd.Run())
	line, random := strings.Fields(n.git("rev-list", "main")), rand.New(rand.NewPCG(testSeed(t), 0))
	var tips []ObjectID
	for _, at := range append(random.Perm(commits)[:branches], 0) {
		id, _ := ParseObjectID(line[at])
		tips = append(tips, id)
	}
	random.Shuffle(len(tips), func(i, j int) { tips[i], tips[j] = tips[j], tips[i] })

	trees, steps := map[ObjectID]bool{}, 0
	for v, err := range newStudy(t.Context(), n.now().Repo().objects, 0, nil).ancestry(tips) {
		require.NoError(t, err)
		trees[v.tree], steps = true, steps+1
	}
	require.Len(t, trees, commits)
	require.LessOrEqual(t, steps, commits+32*branches)
}
