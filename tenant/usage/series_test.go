package usage

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestASeriesSumsEachStepCarriesWhatIsRetainedAndStaysBounded(t *testing.T) {
	dir, err := repo.Open(t.TempDir(), repo.Options{})
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	require.NoError(t, dir.Transact(t.Context(), "acme", func(tx *repo.Tx) error {
		random, requests, retained := rand.New(rand.NewPCG(1, 2)), map[time.Time]int64{}, map[time.Time]int64{}
		tx.Now = time.Date(2026, 12, 20, 0, 0, 0, 0, time.FixedZone("India", 19800))
		for i := range int64(600) {
			if tx.Now = tx.Now.Add(time.Duration(random.IntN(90)) * time.Minute); i%200 == 199 {
				tx.Now = tx.Now.Add(10 * day)
			}
			e, hour := entry{Requests: i}, tx.Now.UTC().Truncate(time.Hour)
			if requests[hour] += i; i%7 == 0 {
				e.Retained, retained[hour] = &i, i
			}
			hourly.add(tx, e)
			if i%40 != 39 {
				continue
			}
			points := hourly.points(tx.Entries, tx.Now, hourly.life, entry{})
			assert.Equal(t, hour, points[len(points)-1].Time)
			for _, p := range points {
				var last int64
				for at, size := range retained {
					if !at.After(p.Time) {
						last = max(last, size)
					}
				}
				assert.Equal(t, Point{Time: p.Time, Requests: requests[p.Time], RetainedBytes: last}, p)
			}
			assert.LessOrEqual(t, len(slices.Collect(tx.Keys(hourly.prefix))), len(points)+2)
		}
		return nil
	}))
}
