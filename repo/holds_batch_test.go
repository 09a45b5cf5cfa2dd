package repo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A batch's commits land before its segment. A save that relied on an unlock in the
// same batch would, after a crash between the two, be there while the lock still held.
func TestASaveDoesNotShareABatchWithTheUnlockThatItNeeds(t *testing.T) {
	n, ctx := emptyRepo(t), t.Context()
	n.save(create("a", "1"))
	r, claim := n.now().Repo(), Claim{Path: "a", User: "bob"}
	_, err := r.Lock(ctx, claim, time.Hour)
	require.NoError(t, err)
	before := n.now().Segment()

	lock, err := r.takeLock()
	require.NoError(t, err)
	outcomes := make(chan error, 3)
	for i, change := range []func() error{
		func() error { return r.Unlock(ctx, claim, false) },
		func() error { _, err := n.try(replace("a", "2")); return err },
		func() error { _, err := n.try(create("b", "1")); return err },
	} {
		go func() { outcomes <- change() }()
		require.Eventually(t, func() bool {
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.waiting) > i
		}, Deadline, time.Millisecond)
	}
	r.release(lock)
	for range cap(outcomes) {
		require.NoError(t, <-outcomes)
	}
	require.Equal(t, before+2, n.now().Segment())
	events := n.events()
	require.Equal(t, "a", events[len(events)-1].Path, "the other save did not wait")
}
