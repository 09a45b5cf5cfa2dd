package repo

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

func changedElsewhere(t *testing.T, s *Snapshot, ref, path string) (names []string) {
	found, err := s.Elsewhere(t.Context(), ref, path)
	require.NoError(t, err)
	for _, c := range found.Changes {
		names = append(names, c.Branch)
	}
	return names
}

func replacing(path, content string) Change {
	return Change{Op: Put, Path: path, Content: Bytes([]byte(content)), IfMatch: AnyVersion}
}

func TestWarningsFollowABranchsLife(t *testing.T) {
	p := propose(t, Change{Op: Put, Path: "a", Content: Bytes([]byte("0"))}, Change{Op: Put, Path: "b", Content: Bytes([]byte("0"))})
	want := func(ref, path string, branches ...string) {
		t.Helper()
		require.ElementsMatch(t, branches, changedElsewhere(t, p.now(), ref, path))
	}
	_, err := p.now().Repo().CreateBranch(t.Context(), "stale", "", Actor{Name: "ana"})
	require.NoError(t, err)
	p.saveOn("side", replacing("a", "1"))
	p.save(replacing("b", "1"))
	want("main", "a", "side")
	want("main", "b")
	want("side", "a")
	want("side", "b", "main")
	want("stale", "a", "side")

	require.NoError(t, p.update())
	want("side", "b")
	want("stale", "b", "main")
	require.NoError(t, p.merge(Squash))
	p.save(replacing("a", "2"))
	want("main", "a")

	p.saveOn("side", Change{Op: Delete, Path: "b"})
	want("main", "b", "side")
	p.git("update-ref", "refs/heads/main", p.git("commit-tree", "-p", "main", "-p", "side", "-m", "Ours", "main^{tree}"))
	p.save(replacing("b", "2"))
	want("main", "b")

	require.NoError(t, p.now().Repo().SetDefaultBranch(t.Context(), "stale", Actor{Name: "ana"}))
	want("stale", "a", "main", "side")
}

func TestWarningsAmongTenThousandBranches(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(Change{Op: Put, Path: "a", Content: Bytes([]byte("0"))})
	s := *n.now()
	s.state = s.state.Fork()
	var script strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&script, "commit refs/many\nmark :1\ncommitter a <%d> %d +0000\ndata 0\nfrom %s\nM 644 inline f%d\ndata 1\nx\n\nget-mark :1\n",
			i, s.repo.dir.Now().Unix()+1, tip(s.state, "main"), i%2500)
	}
	load := gittest.Command(n.bare(), "fast-import", "--quiet", "--force")
	load.Stdin = strings.NewReader(script.String())
	tips, err := load.Output()
	require.NoError(t, err)
	for i, line := range strings.Fields(string(tips)) {
		id, _ := ParseObjectID(line)
		s.state.SetRef(fmt.Sprint(refs.Heads, "b", i), journal.Ref{ID: journal.ID(id)})
	}
	require.ElementsMatch(t, []string{"b7", "b2507", "b5007", "b7507"}, changedElsewhere(t, &s, "", "f7"))
	known := maps.Clone(s.repo.forks.byTip)
	require.Len(t, changedElsewhere(t, &s, "", "f8"), 4)
	require.True(t, maps.Equal(known, s.repo.forks.byTip), "a second question compares no branch again")
}

func TestBranchPatternsMatchAsExpressionsDo(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(10, 1))
	word := func(letters string) (w string) {
		for range 1 + random.IntN(6) {
			w += string(letters[random.IntN(len(letters))])
		}
		return w
	}
	for range 3000 {
		pattern, branch := word("ab/**"), word("ab/")
		expression := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$")
		require.Equal(t, expression.MatchString(branch), matchesBranch(pattern, branch), "%s against %s", pattern, branch)
	}
}
