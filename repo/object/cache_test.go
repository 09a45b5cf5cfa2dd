package object

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAStormOfSavesLeavesTheRestOfTheCacheAlone(t *testing.T) {
	t.Parallel()
	const size, saves = 1000, 5000
	c := NewCache(100 * size)
	bystander, version := cacheKey{owner: 1}, func(n int64) cacheKey { return cacheKey{owner: 2, offset: n} }
	c.put(bystander, true, size)
	for n := range int64(saves) {
		c.outdate(version(n))
		c.put(version(n+1), true, size)
	}
	require.NotNil(t, c.get(bystander))
	require.NotNil(t, c.get(version(saves-1)), "the indexes still need the version before the last")
	require.Nil(t, c.get(version(saves-100)))
}
