package repo

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/journal"
)

func openTwo(t *testing.T) (a, b *Directory) {
	root := t.TempDir()
	open := func(node string) *Directory {
		d, err := Open(root, Options{Node: node})
		require.NoError(t, err)
		t.Cleanup(d.Close)
		return d
	}
	return open("a"), open("b")
}

func TestATransactionIsAllOrNothingAcrossNodes(t *testing.T) {
	a, b := openTwo(t)
	refused, done := errors.New("refused"), make(chan error)
	for i := range 60 {
		go func() {
			done <- []*Directory{a, b}[i%2].Transact(t.Context(), "acme", func(tx *Tx) error {
				var count int
				_, err := tx.Get("count", &count)
				tx.Set("count", count+1)
				if tx.Emit("counted", System, count+1); i%3 == 0 {
					return refused
				}
				return err
			})
		}()
	}
	for range 60 {
		if err := <-done; err != nil {
			require.ErrorIs(t, err, refused)
		}
	}
	ledger, err := b.Ledger(t.Context(), "acme")
	require.NoError(t, err)
	events, err := ledger.EventsBefore(ledger.Sequence()+1, 100)
	require.NoError(t, err)
	require.Len(t, events, 40)
	for _, e := range events {
		require.Equal(t, strconv.FormatUint(e.Sequence, 10), string(e.Data))
	}
	other, err := a.Ledger(t.Context(), NoTenant)
	require.NoError(t, err)
	require.Zero(t, other.Sequence())
}

func TestLargeMessagesAreReadInPagesOfBoundedSize(t *testing.T) {
	a, _ := openTwo(t)
	const turns, each, size = 24, 16, 64 << 10
	for range turns {
		require.NoError(t, a.Transact(t.Context(), "acme", func(tx *Tx) error {
			for range each {
				tx.Emit("large", System, strings.Repeat("x", size))
			}
			return nil
		}))
	}
	s, err := a.Ledger(t.Context(), "acme")
	require.NoError(t, err)
	for _, from := range []string{"segments", "archives"} {
		for after := uint64(0); after < turns*each; {
			events, err := s.Events(after)
			require.NoError(t, err, from)
			require.Equal(t, after+1, events[0].Sequence, from)
			require.LessOrEqual(t, len(events)*size, 2*journal.PageBytes+each*size, from)
			after += uint64(len(events))
		}
		require.NoError(t, s.journal.Compact(s.state, a.ScratchDir()))
	}
}
