package relay

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

// model is a cluster's directory, without a broker or a disk.
type model struct {
	journals map[string][]entry
	saved    progress
}

func (p *progress) clone() progress {
	return progress{head: p.head, marks: maps.Clone(p.marks), changed: map[string]bool{}}
}

func (m *model) clone() model {
	journals := map[string][]entry{}
	for id, events := range m.journals {
		journals[id] = slices.Clone(events)
	}
	return model{journals, m.saved.clone()}
}

func TestMarksLetEachEventLandOnceThroughCrashesAndRestores(t *testing.T) {
	for seed := range uint64(300) {
		random, ids := rand.New(rand.NewPCG(seed, 1)), []string{"a", "b", "c"}
		dir := model{map[string][]entry{}, progress{marks: map[string]mark{}}}
		backup, p := dir.clone(), dir.saved.clone()
		var stream []entry
		takeOver := func() {
			for p = dir.saved.clone(); p.Seen < uint64(len(stream)); {
				p.Seen++
				p.found(stream[p.Seen-1], p.Seen)
			}
		}
		relay := func(id string, most int) {
			queue := dir.journals[id][p.position()[id]:]
			for _, e := range queue[:min(most, len(queue))] {
				if !p.pass(e) {
					stream = append(stream, e)
					p.sent(e)
				}
			}
		}
		for step := range 200 {
			switch id := ids[random.IntN(len(ids))]; random.IntN(12) {
			case 0:
				takeOver()
			case 1:
				dir.saved = p.clone()
			case 2:
				backup = dir.clone()
			case 3:
				dir = backup.clone()
				takeOver()
			case 4, 5, 6: // the events of one turn have one time
				for range 1 + random.IntN(4) {
					e := repo.Event{Sequence: uint64(len(dir.journals[id]) + 1), Time: time.Unix(int64(step), 0)}
					dir.journals[id] = append(dir.journals[id], entry{id, &watch.Event{Event: e}})
				}
			default:
				relay(id, 1+random.IntN(3))
			}
		}
		for id, events := range dir.journals {
			relay(id, len(events))
			landed := slices.DeleteFunc(slices.Clone(stream), func(e entry) bool { return !slices.Contains(events, e) })
			require.True(t, slices.Equal(events, landed), fmt.Sprint("seed ", seed))
		}
	}
}
