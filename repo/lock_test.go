package repo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRenewingSetsTheExpiryThatIsAskedFor(t *testing.T) {
	r, claim := emptyRepo(t).now().Repo(), Claim{Path: "a", User: "ana"}
	for _, ttl := range []time.Duration{time.Minute, Forever, time.Hour} {
		h, err := r.Lock(t.Context(), claim, ttl)
		require.NoError(t, err)
		require.Equal(t, ttl == Forever, h.Expires.IsZero(), ttl)
	}
}

func TestAnothersHoldDoesNotKeepOneFromEnding(t *testing.T) {
	n, ctx := emptyRepo(t), t.Context()
	n.save(create("d/a", "a"))
	r := n.now().Repo()
	_, err := r.CreateBranch(ctx, "side", firstBranch, Actor{Name: "ana"})
	require.NoError(t, err)
	for _, c := range []Claim{{Path: "d/a", User: "ana"}, {Path: "d", Ref: "side", User: "bob"}} {
		_, err := r.Lock(ctx, c, time.Hour)
		require.NoError(t, err)
	}
	everywhere := Claim{Path: "d/a", Ref: AllBranches, User: "ana"}
	require.NoError(t, r.Unlock(ctx, everywhere, false))
	require.Len(t, n.now().Holds(AllBranches, ""), 1)
	require.ErrorIs(t, r.Unlock(ctx, everywhere, false), ErrLocked)
}
