package object

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMemoAnswersOnlyItsOwnStoreCommitAndPath(t *testing.T) {
	t.Parallel()
	cache, random := NewCache(1<<20), rand.New(rand.NewPCG(1, 2))
	stores := []*Store{NewStore("a", cache), NewStore("b", cache)}
	const asked = 10 * memoSlots
	finds := 0
	for range asked {
		store, commit, path := random.IntN(len(stores)), ID{byte(random.IntN(2))}, fmt.Sprint(random.IntN(memoSlots/2))
		want := fmt.Sprint(store, commit[0], "/", path)
		got, err := AtPath(stores[store], commit, path, func(string) (*string, error) {
			finds++
			return &want, nil
		})
		require.NoError(t, err)
		require.Equal(t, want, *got)
	}
	require.Less(t, finds, asked*9/10)

	for range 2 {
		_, err := AtPath(stores[0], ID{}, "unreadable", func(string) (*string, error) { return new(""), ErrDamaged })
		require.ErrorIs(t, err, ErrDamaged)
	}
}
