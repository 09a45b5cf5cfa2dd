package faults

import (
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// failure is a way in which storage refuses steps.
type failure struct {
	name  string
	errno syscall.Errno
	ops   []string // none means all
	code  string   // of a refused call
}

var (
	fullDisk  = failure{"full disk", syscall.ENOSPC, []string{"create", "write", "sync", "mkdir", "link", "rename"}, "disk_full"}
	openFiles = failure{"too many open files", syscall.EMFILE, []string{"create", "open", "recall", "remove-all"}, "storage_unavailable"}
	failures  = []failure{fullDisk, openFiles, {"input-output error", syscall.EIO, nil, "storage_unavailable"}}
)

func (f failure) strikes(s step) bool { return f.ops == nil || slices.Contains(f.ops, s.op) }

// requireClearErrors fails the test unless calls were refused, and each with the failure's code.
func (f failure) requireClearErrors(r *rig) {
	r.t.Helper()
	refusals := r.history.where(func(e entry) bool { return e.outcome == refused })
	require.NotEmpty(r.t, refusals)
	for _, e := range refusals {
		require.Equal(r.t, f.code, e.code, e.text)
	}
}

func TestStorageFailsAtEveryStep(t *testing.T) {
	t.Parallel()
	for _, f := range failures {
		t.Run(f.name, func(t *testing.T) {
			r := startRig(t, 2)
			other, failing := r.nodes[0], r.nodes[1]
			for _, change := range r.changes(other) {
				turn := 0
				r.atEveryStep(failing, f.strikes, change, func(p *pause) {
					p.resume(f.errno)
					turn++
					r.mustSaveAfterDoubt(r.nodes[turn%2]) // either node can be the one to clear up
				})
			}
			f.requireClearErrors(r)
			r.mustAudit()
		})
	}
}

func TestStorageFailsUnderLoad(t *testing.T) {
	t.Parallel()
	for _, f := range failures {
		t.Run(f.name, func(t *testing.T) {
			r, dice := startRig(t, 3), random(t.Name())
			var mu sync.Mutex
			failOneIn := func(n int) {
				for _, m := range r.nodes {
					m.setHook(func(s step) syscall.Errno {
						mu.Lock()
						defer mu.Unlock()
						if n > 0 && f.strikes(s) && dice.IntN(n) == 0 {
							return f.errno
						}
						return 0
					})
				}
			}
			stop := r.load()
			for _, n := range byForm([]int{1, 40}, []int{1, 40, 5, 1, 100}) {
				failOneIn(n)
				r.await("refusals", 2, func(e entry) bool { return e.outcome == refused }, r.nodes...)
				failOneIn(0)
				r.progress(r.nodes...)
			}
			stop()
			if f.errno == fullDisk.errno {
				r.requireNoFailure(func(e entry) bool { return !e.writes() })
			}
			f.requireClearErrors(r)
			r.mustAudit()
		})
	}
}
