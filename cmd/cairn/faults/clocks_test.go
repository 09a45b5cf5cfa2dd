package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// The skew moves the clock that the store reads, not the kernel's. So this shows
// that the store's time is the file server's, but not that no other code calls time.Now.
func TestClocksAnHourApart(t *testing.T) {
	t.Parallel()
	r := prepareRig(t, 3)
	behind, ahead := r.nodes[0], r.nodes[2]
	behind.skew, ahead.skew = -time.Hour, time.Hour
	began := time.Now()
	r.start().mustSave(behind, quietFile)
	stop := r.load()

	ana, bob := r.users["ana"], r.users["bob"]
	ana.Via(behind.url()).Put(r.repo.At("locks", "long")+"?ttl=1200", nil).Want(t, http.StatusOK)
	var refusal struct{ Expires time.Time }
	bob.Via(ahead.url()).Put(r.repo.File("long"), "text").Want(t, http.StatusLocked).JSON(t, &refusal)
	require.WithinDuration(t, time.Now().Add(20*time.Minute), refusal.Expires, testcluster.Patience())

	ana.Via(ahead.url()).Put(r.repo.At("locks", "brief")+"?ttl=1", nil).Want(t, http.StatusOK)
	testcluster.Within(t, testcluster.Patience(), func(t *assert.CollectT) {
		bob.Via(behind.url()).Put(r.repo.File("brief"), "text").Want(t, http.StatusCreated)
	})

	r.requireSpread(behind)
	r.requireSpread(ahead)
	stop()
	r.requireNoFailure(anyCall)
	r.mustAudit()
	events, _ := r.followers[0].seen()
	for _, e := range events {
		require.WithinRange(t, e.Time, began.Add(-time.Minute), time.Now().Add(time.Minute), e.Data)
	}
}
