package fair

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPartyLeavesRoomAndWhatComesFreeGoesToTheLightest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, granted := NewPool(4, 3), make(chan string, 10)
		ask := func(party string) {
			go func() {
				if _, err := p.Acquire(t.Context(), party, 1); err == nil {
					granted <- party
				}
			}()
			synctest.Wait()
		}
		release, err := p.Acquire(t.Context(), "greedy", 1)
		require.NoError(t, err)
		for range 5 {
			ask("greedy")
		}
		ask("second")
		ask("third")
		release()
		synctest.Wait()
		require.Len(t, granted, 4)
		assert.Equal(t, []string{"greedy", "greedy", "second", "third"}, []string{<-granted, <-granted, <-granted, <-granted})
	})
}

func TestRandomUseKeepsTheBoundsAndLeaksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total, each = 100, 60
		p, held := NewPool(total, each), map[string]int64{}
		var mu sync.Mutex
		note := func(party string, units int64) {
			mu.Lock()
			defer mu.Unlock()
			held[party] += units
			held["all"] += units
			assert.LessOrEqual(t, held[party], int64(each))
			assert.LessOrEqual(t, held["all"], int64(total))
		}
		var users sync.WaitGroup
		for seed := range uint64(30) {
			users.Go(func() {
				random, party := rand.New(rand.NewPCG(seed, 1)), string(rune('a'+seed%4))
				for range 100 {
					units, patience := 1+random.Int64N(80), []time.Duration{time.Millisecond, time.Hour}[random.IntN(2)]
					ctx, cancel := context.WithTimeout(t.Context(), patience)
					release, err := p.Acquire(ctx, party, units)
					if cancel(); err != nil {
						assert.NotEqual(t, time.Hour, patience, "a patient request starved")
						continue
					}
					note(party, min(units, each))
					time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
					note(party, -min(units, each))
					release()
				}
			})
		}
		users.Wait()
		assert.EqualValues(t, total, p.Free())
		assert.Empty(t, p.held)
		assert.Empty(t, p.waiting)
	})
}
