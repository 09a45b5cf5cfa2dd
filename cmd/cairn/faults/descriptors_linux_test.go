package faults

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// The kernel's own limit also hits what the supervisor cannot: sockets, the file lock and the search index.
func TestNodeRunsOutOfDescriptors(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	starved := r.nodes[1]
	stop := r.load()
	var limit unix.Rlimit
	require.NoError(t, unix.Prlimit(starved.PID(), unix.RLIMIT_NOFILE, nil, &limit))
	require.NoError(t, unix.Prlimit(starved.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}, nil))
	r.await("refusals", 10, func(e entry) bool { return e.outcome == refused }, starved)
	r.progress(r.nodes[0])
	require.NoError(t, unix.Prlimit(starved.PID(), unix.RLIMIT_NOFILE, &limit, nil))
	r.progress(r.nodes...)
	stop()
	r.requireNoFailure(func(e entry) bool { return e.node != starved })
	openFiles.requireClearErrors(r)
	r.requireSpread(r.nodes[0])
	r.mustAudit()
}
