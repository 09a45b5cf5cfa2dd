package tally_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/tally"
)

func newSet(t *testing.T) *tally.Set {
	folder := t.TempDir()
	s := tally.NewSet(func(fill func(io.Writer) error) (*os.File, error) {
		f, err := os.CreateTemp(folder, "")
		require.NoError(t, err)
		return f, fill(f)
	}, 50)
	t.Cleanup(s.Close)
	return s
}

func TestASetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s, model := newSet(t), map[tally.Content]map[tally.Holder]bool{}
	for step := 1; step <= 6000; step++ {
		c, h := tally.Content{Size: random.Int64N(500) - 50, ID: [20]byte{19: byte(random.IntN(3))}, Large: step%2 == 0}, tally.Holder(random.IntN(5))
		require.Equal(t, len(model[c]) > 0, s.Has(c))
		require.Equal(t, model[c][h], s.Holds(h, c))
		sized := 0
		for id := range byte(3) {
			sized += len(model[tally.Content{Size: c.Size, ID: [20]byte{19: id}, Large: c.Large}])
		}
		require.Equal(t, sized > 0, s.HasSize(c.Size, c.Large))
		held := s.OfSize(c.Size, c.Large)
		require.Len(t, held, sized)
		require.Equal(t, model[c][h], slices.Contains(held, tally.Held{Content: c, By: h}))
		if s.Add(h, c); model[c] == nil {
			model[c] = map[tally.Holder]bool{}
		}
		model[c][h] = true
		switch {
		case step%1300 == 0:
			s.Drop(h)
			for _, holders := range model {
				delete(holders, h)
			}
		case step%1700 == 0:
			var file bytes.Buffer
			var header int
			require.NoError(t, s.Save(&file, step))
			s = newSet(t)
			require.NoError(t, s.Load(&file, int64(file.Len()), &header))
			require.Equal(t, step, header)
		case step%100 != 0:
			continue
		}
		total, rows := int64(0), 0
		for c, holders := range model {
			total, rows = total+c.Size*int64(min(len(holders), 1)), rows+len(holders)
		}
		require.Equal(t, total, s.Total())
		require.Equal(t, rows, s.Len())
	}
	require.NoError(t, s.Err())
}

func TestDamageToASavedSetIsFound(t *testing.T) {
	s := newSet(t)
	s.Add(1, tally.Content{Size: 7})
	var file bytes.Buffer
	require.NoError(t, s.Save(&file, "header"))
	for at := range file.Len() {
		flipped := bytes.Clone(file.Bytes())
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, file.Bytes()[:at]} {
			require.Error(t, newSet(t).Load(bytes.NewReader(damaged), int64(len(damaged)), new(string)), "byte %d", at)
		}
	}
}
