package cluster

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAskHearsThoseItNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a, b, c := s.join("a"), s.join("b"), s.join("c")
	s.awaitLinked(a, b, c)
	for i, n := range []*Node{a, b, c} {
		n.Answer("number", func() any { return i })
	}
	ask := func(members []Member) map[string]int { return Ask[int](t.Context(), a, "number", members) }
	// A busy machine may take longer than a node waits.
	s.await("three answers", func() bool { return len(ask(s.view(a))) == 3 })
	s.await("only b's answer", func() bool {
		answers := ask(s.view(a)[1:2])
		return len(answers) == 1 && answers["b"] == 1
	})

	s.kill(c)
	require.NotContains(t, ask(s.view(a)), "c")
}
