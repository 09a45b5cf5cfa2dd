package faults

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestFrozenLockHolder(t *testing.T) {
	t.Parallel()
	r := startRig(t, 3)
	frozen, others := r.nodes[2], r.nodes[:2]
	stop := r.load()
	// The worst moment for readers: they can see that the branch is ahead of the journal.
	moved := false
	p := r.holdSave(frozen, func(s step) bool {
		moved = moved || s.movesBranch()
		return moved && s.addsSegment()
	})
	frozen.signal(t, syscall.SIGSTOP)

	answers := make(chan answer)
	for _, m := range others {
		c := r.history.newSave("ana", "waiting-"+m.Options.Name, "")
		go func() { answers <- r.do(m, c) }()
	}
	var reads timings
	for waiting := len(others); waiting > 0; {
		select {
		case a := <-answers:
			t.Logf("after %v: %s", a.took, a.text)
			require.Equal(t, "busy", a.code, a.text)
			require.Less(t, a.took, 2*repo.Deadline)
			waiting--
		case <-time.After(100 * time.Millisecond):
			reads = append(reads, r.must(others[len(reads)%2], call{kind: read, user: "bob", path: quietFile}).took)
		}
	}
	t.Log("reads meanwhile:", reads)
	require.Less(t, reads.median(), time.Second)

	frozen.signal(t, syscall.SIGCONT)
	p.resume(0)
	r.progress(r.nodes...)
	stop()
	r.requireNoFailure(func(e entry) bool { return !e.writes() && e.node != frozen })
	r.mustAudit()
}

// withoutFileLock is a cluster on a file server that gives the lock to all who ask.
func withoutFileLock(t *testing.T, nodes int, alsoOmitted ...string) *rig {
	r := startRig(t, nodes)
	for _, m := range r.nodes {
		m.omit(append(alsoOmitted, "lock")...)
	}
	return r
}

// overtake has another node replace the version that a held save is based on, and then lets that save go on.
func (r *rig) overtake(p *pause, frozen, other *member) {
	r.t.Helper()
	frozen.signal(r.t, syscall.SIGSTOP)
	for _, c := range []call{r.edit(other, quietFile), {kind: lock, user: "ana", path: lockedFile}, {kind: unlock, user: "ana", path: lockedFile}} {
		a := r.do(other, c)
		require.Contains(r.t, []outcome{succeeded, stale, locked}, a.outcome, a.text)
	}
	frozen.signal(r.t, syscall.SIGCONT)
	p.resume(0)
}

func TestLockLostAtEveryStep(t *testing.T) {
	t.Parallel()
	r := withoutFileLock(t, 2)
	other, frozen := r.nodes[0], r.nodes[1]
	r.overtake(r.holdSave(frozen, step.movesBranch), frozen, other)
	for _, change := range r.changes(other) {
		r.atEveryStep(frozen, step.changes, change, func(p *pause) { r.overtake(p, frozen, other) })
	}
	r.requireNoFailure(anyCall)
	r.mustAudit()
}

func TestNoFileLockUnderLoad(t *testing.T) {
	t.Parallel()
	r := withoutFileLock(t, 3)
	stop := r.load()
	for range byForm(3, 10) {
		r.progress(r.nodes...)
	}
	stop()
	r.mustAudit()
}
