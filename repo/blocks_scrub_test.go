package repo

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// scrubbed waits for the end of a pass.
func (n node) scrubbed() (pass Scrub, damage []Damage) {
	require.Eventually(n.t, func() bool {
		var err error
		pass, damage, err = n.Scrub(n.t.Context())
		return err == nil && !pass.Running && !pass.Finished.IsZero()
	}, time.Minute, 5*time.Millisecond)
	return pass, damage
}

func TestScrubNamesEveryFileOfADamagedBlockUntilItIsRepaired(t *testing.T) {
	n, _ := sharingNode(t)
	ctx, present, former := t.Context(), noiseText(1, 1<<20), noiseText(2, 1<<20)
	first := n.save(create("art/é.bin", present), create("old.bin", former), create("twin.bin", present))
	last := n.save(Change{Op: Delete, Path: "old.bin"}, create("small.bin", "sound"))
	n.repoWith(oldRepo, present)
	require.NoError(t, n.Delete(ctx, oldRepo, "ana"))
	require.NoError(t, n.StartScrub(ctx))
	pass, damage := n.scrubbed()
	require.Equal(t, []any{4, int64(2<<20 + 5), []Damage{}}, []any{pass.Objects, pass.Bytes, damage}, "a shared block is read once")

	for _, pack := range n.blockFiles() {
		require.NoError(t, os.Truncate(pack, 1<<20-1))
	}
	require.NoError(t, n.StartScrub(ctx))
	_, damage = n.scrubbed()
	require.Len(t, damage, 2)
	var named [][]string
	for _, d := range damage {
		for _, f := range d.Files {
			require.Contains(t, f.Problem, "does not match its hash")
			named = append(named, []string{d.Tenant, d.Repo, f.Path, f.Ref, f.Commit})
		}
	}
	require.Equal(t, [][]string{
		{"rival", "old", "", "", ""},
		{"acme", "loans", "art/é.bin", "main", last.Commit.String()},
		{"acme", "loans", "twin.bin", "main", last.Commit.String()},
		{"acme", "loans", "old.bin", "", first.Commit.String()},
	}, named)
	ledger, err := n.Ledger(ctx, "acme")
	require.NoError(t, err)
	events, err := ledger.Events(0)
	require.NoError(t, err)
	told := events[slices.IndexFunc(events, func(e Event) bool { return e.Topic == TopicScrubDamage })]
	require.Contains(t, string(told.Data), "twin.bin")
	require.NotContains(t, string(told.Data), "rival")

	n.save(create("again.bin", present), create("old.bin", former))
	require.NoError(t, n.StartScrub(ctx))
	_, damage = n.scrubbed()
	require.Len(t, damage, 1)
	require.True(t, damage[0].InTrash)
}

func TestScrubStartsByItselfAndCarriesOnWhereANodeStopped(t *testing.T) {
	n, _ := sharingNode(t)
	n.save(create("a.bin", "one"))
	n.repoWith(oldRepo, "two", "three")
	require.NoError(t, n.Transact(t.Context(), NoTenant, func(tx *Tx) error {
		tx.Set(scrubKey, Scrub{Running: true, Started: tx.Now, Objects: 100, After: loans.home()})
		return nil
	}))
	n.joinScrub(t.Context())
	resumed, _ := n.scrubbed()
	require.Equal(t, 102, resumed.Objects)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	n.spawn(func() { n.KeepScrubbing(ctx, 100*time.Millisecond) })
	require.Eventually(t, func() bool {
		pass, _, err := n.Scrub(ctx)
		return err == nil && !pass.Running && pass.Objects == 3
	}, time.Minute, 5*time.Millisecond)
}
