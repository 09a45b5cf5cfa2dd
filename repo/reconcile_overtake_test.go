package repo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

func TestASurveyThatTurnsOvertakeStillFindsStockGit(t *testing.T) {
	t.Parallel()
	state := func(stamps map[string]disk.Stamp) *journal.State {
		s := journal.NewState()
		for name, stamp := range stamps {
			s.SetRef(name, journal.Ref{ID: journal.ID{1}, Stamp: stamp})
		}
		return s
	}
	before := state(map[string]disk.Stamp{"saved": 1, "deleted": 2, "packed": 3, "other": 4})
	after := state(map[string]disk.Stamp{"saved": 6, "created": 7, "packed": 0, "other": 4})
	for other, want := range map[disk.Stamp]bool{4: true, 8: false} {
		survey := refs.Survey{Loose: map[string]disk.Stamp{"saved": 5, "deleted": 2, "packed": 3, "other": other}}
		overtake(survey, before, after)
		require.Equal(t, want, agrees(after, survey))
	}
}
