package faults

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests show that the suite can fail. Each takes one safeguard out of a
// scenario that passes with it, and requires the audit to notice.

func TestAMissingFenceIsCaught(t *testing.T) {
	t.Parallel()
	r := withoutFileLock(t, 2, "fence")
	r.overtake(r.holdSave(r.nodes[1], step.movesBranch), r.nodes[1], r.nodes[0])
	err := r.audit()
	require.ErrorIs(t, err, errLostSave)
	require.ErrorIs(t, err, errNotLinearizable)
}

func TestAMissingFlushIsCaught(t *testing.T) {
	t.Parallel()
	p := startMains(t)
	p.mustSave(p.nodes[0], quietFile)
	p.nodes[0].omit("flush")
	p.mustSave(p.nodes[0], quietFile)
	p.cutAt(step.changes)
	require.ErrorIs(t, p.revive(t, p.end()[0]), errLostSave)
}

func TestAMissingFreshnessCheckIsCaught(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	writer, reader := r.nodes[0], r.nodes[1]
	r.must(reader, call{kind: read, user: "bob", path: quietFile})
	reader.omit("freshness")
	// A notice would hide the omission if it came first, so the reader is too slow to act on any.
	caughtUp := make(chan struct{})
	reader.setHook(func(s step) syscall.Errno {
		if strings.Contains(s.path, repoFolder+"/cairn/journal/") {
			<-caughtUp
		}
		return 0
	})
	r.mustSave(writer, quietFile)
	r.must(reader, call{kind: read, user: "bob", path: quietFile})
	close(caughtUp)
	reader.omit()
	require.ErrorIs(t, r.audit(), errNotLinearizable)
}
