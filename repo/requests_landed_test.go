package repo

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// wantRevertible checks that request 1, which made a from 1 to 2, is merged, shows that change, and can be undone.
func (p *proposed) wantRevertible() {
	p.id = 1
	s := p.status()
	require.Equal(p.t, RequestMerged, s.State)
	require.Equal(p.t, "a", p.git("diff", "--name-only", s.Base, s.Commit))
	_, err := p.now().RevertRequest(p.t.Context(), 1, false, Actor{Name: "bob"})
	require.NoError(p.t, err)
	require.Equal(p.t, []string{"1", "later"}, []string{p.read("main", "a"), p.read("main", "b")})
}

func TestAMergeThatACrashLeftUnrecordedIsFoundWhole(t *testing.T) {
	t.Parallel()
	for _, method := range []Method{MergeCommit, Squash, FastForward} {
		t.Run(string(method), func(t *testing.T) {
			p := propose(t, create("a", "1"))
			p.saveOn("side", replace("a", "2"))
			p.save(create("b", "later"))
			require.NoError(t, p.update())
			require.NoError(t, p.merge(method))
			last, want := p.now(), *p.status().Merged
			p.Close()
			require.NoError(t, os.Remove(last.journal.SegmentPath(last.Segment())))

			p.node = openNode(t, p.root)
			require.ErrorContains(t, p.merge(method), "already")
			got := *p.status().Merged
			if want.Time = got.Time; method == FastForward {
				want.User = System // no commit tells
			}
			require.Equal(t, want, got)
			p.wantRevertible()
		})
	}
}

func TestARequestIsMergedByWhateverBringsItsCommit(t *testing.T) {
	t.Parallel()
	for way, bring := range map[string]func(p *proposed){
		"git": func(p *proposed) {
			tree := p.git("merge-tree", "--write-tree", "main", "side")
			p.git("update-ref", "refs/heads/main", p.git("commit-tree", "-m", "Merge", "-p", "main", "-p", "side", tree))
			_, err := p.now().Repo().Survey(p.t.Context())
			require.NoError(p.t, err)
		},
		"a push": func(p *proposed) {
			require.NoError(p.t, p.update())
			p.pushAtomically(tip(p.now().state, "side"), "main")
		},
		"a request that builds on it": func(p *proposed) {
			_, err := p.now().Repo().CreateBranch(p.t.Context(), "more", "side", Actor{Name: "ana"})
			require.NoError(p.t, err)
			p.saveOn("more", create("c", "1"))
			p.open("more", "main")
			require.NoError(p.t, p.merge(MergeCommit))
		},
	} {
		t.Run(way, func(t *testing.T) {
			p := propose(t, create("a", "1"))
			p.saveOn("side", replace("a", "2"))
			p.save(create("b", "later"))
			bring(p)
			p.wantRevertible()
		})
	}
}

func TestASquashKeepsItsAuthorThroughAnothersUpdate(t *testing.T) {
	p := propose(t, create("a", "1"))
	p.saveOn("side", replace("a", "2"))
	author := p.git("log", "-1", "--format=%an", "side")
	p.save(create("b", "1"))
	_, err := p.now().UpdateRequest(t.Context(), 1, Update{Commit: p.status().Commit}, Actor{Name: "carl"})
	require.NoError(t, err)
	require.NoError(t, p.merge(Squash))
	require.Equal(t, []string{author, "bob"}, strings.Split(p.git("log", "-1", "--format=%an,%cn", "main"), ","))
}
