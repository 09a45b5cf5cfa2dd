package index

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestANarrowedLookupFindsAndScoresTheSame(t *testing.T) {
	t.Parallel()
	n, random := newNode(t), rand.New(rand.NewPCG(3, 3))
	some := func(count int) files {
		content := files{}
		for i := range count {
			text := fmt.Sprint("own", random.Uint64())
			for _, word := range []string{" rate", " rates", " limit"} {
				text += strings.Repeat(word, random.IntN(3))
			}
			content[fmt.Sprint(i, ".txt")] = text
		}
		return content
	}
	large, small := n.create("large", some(8*narrowShare)), n.create("small", some(8))
	type match struct {
		path  string
		score float32
	}
	for round := range 4 {
		sources, behind := n.indexer().freshen(t.Context(), []repo.Name{large, small}, []string{""})
		require.False(t, behind)
		for _, text := range []string{"rate", "rate limit", "rat*", "own* -limit", "rates OR limit"} {
			var found [2][]match
			for i := range found {
				require.NoError(t, n.indexer().look(t.Context(), func(l *lookup) {
					if i == 1 {
						l.narrow(sources[1:])
						require.LessOrEqual(t, l.withTerm(term{text: "own", prefix: true}).Count(), uint(8))
					}
					for _, c := range l.candidates(parse(text, false), sources[1:]) {
						found[i] = append(found[i], match{c.path, c.textScore})
					}
				}))
			}
			require.Equal(t, found[0], found[1], text)
			require.True(t, text != "rat*" || len(found[0]) > 0)
		}
		n.put(small, some(2+round))
		if round == 1 { // its documents now lie among the others
			require.NoError(t, n.indexer().store.engine.ForceMerge(t.Context(), nil))
		}
	}
}
