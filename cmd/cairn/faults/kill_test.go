package faults

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const recoveryLimit = time.Second

// killAndSave returns the time from a node's death to the next save on another.
func (r *rig) killAndSave(victim, survivor *member) time.Duration {
	r.t.Helper()
	began := time.Now()
	victim.kill()
	r.mustSaveAfterDoubt(survivor)
	return time.Since(began)
}

func TestKillAtEveryStep(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	survivor, victim := r.nodes[0], r.nodes[1]
	var recoveries timings
	for _, change := range r.changes(survivor) {
		r.atEveryStep(victim, step.changes, change, func(p *pause) {
			recoveries = append(recoveries, r.killAndSave(victim, survivor))
			p.resume(0)
			victim.start(t)
		})
	}
	t.Log("from the kill to the next save:", recoveries)
	require.Less(t, recoveries.median(), recoveryLimit)
	r.requireNoFailure(func(e entry) bool { return e.node == survivor })
	r.mustAudit()
}

func TestKillAtRandomUnderLoad(t *testing.T) {
	t.Parallel()
	for range byForm(1, 8) { // each kill leaves open-ended calls, and too many make a history slow to check
		t.Run("round", func(t *testing.T) {
			r, dice := startRig(t, 3), random(t.Name())
			stop := r.load()
			var recoveries timings
			for range byForm(7, 12) {
				order := dice.Perm(len(r.nodes))
				victim, survivor := r.nodes[order[0]], r.nodes[order[1]]
				time.Sleep(time.Duration(dice.IntN(100)) * time.Millisecond)
				recoveries = append(recoveries, r.killAndSave(victim, survivor))
				victim.start(t)
				r.progress(victim)
			}
			for _, m := range r.nodes {
				m.kill()
			}
			for _, m := range r.nodes {
				m.start(t)
			}
			r.progress(r.nodes...)
			stop()
			t.Log("from the kill to the next save:", recoveries)
			require.Less(t, recoveries.median(), recoveryLimit)
			r.requireNoFailure(func(e entry) bool { return e.code != "" })
			r.mustAudit()
		})
	}
}
