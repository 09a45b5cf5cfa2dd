package watch

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestAFilterMatchesAsNATSDoes(t *testing.T) {
	random, matched := rand.New(rand.NewPCG(1, 2)), 0
	join := func(n int, choices ...string) string {
		tokens := make([]string, n)
		for i := range tokens {
			tokens[i] = choices[random.IntN(len(choices))]
		}
		return strings.Join(tokens, ".")
	}
	for range 20_000 {
		pattern, topic := join(1+random.IntN(6), "a", "ab", "*", "*", ">"), join(topicTokens, "a", "ab")
		want := server.IsValidSubject(pattern) && server.SubjectMatchesFilter(topic, pattern)
		filter, err := ParseFilter(pattern)
		require.Equal(t, want, err == nil && filter.Match(topic), "%s and %s", pattern, topic)
		if want {
			matched++
		}
	}
	require.Greater(t, matched, 1000)
}

func TestPatternsThatCanMatchNothingAreRefused(t *testing.T) {
	for _, pattern := range []string{"", "cairn.content", "cairn.content.*", "cairn.>.v1", "cairn..>", "cairn.con*.>", "Cairn.>", "cairn.> ", "a.b.c.d.e.>"} {
		_, err := ParseFilter(">", pattern)
		require.ErrorIs(t, err, repo.ErrInvalid, pattern)
	}
}
