package faults

import (
	"strings"

	"github.com/stretchr/testify/require"
)

// holdSave starts a save of quietFile, and holds it before the first step that matches.
func (r *rig) holdSave(m *member, match func(step) bool) *pause {
	r.t.Helper()
	c := r.edit(m, quietFile)
	p := m.holdAt(match, func() answer { return r.do(m, c) })
	require.NotNil(r.t, p, "the save did not take the step")
	return p
}

// changes returns the calls whose every step is tried. Each follows a turn of
// the other node, so that fencing that node off is among its steps.
func (r *rig) changes(other *member) []func() call {
	return []func() call{
		func() call {
			r.mustSave(other, quietFile)
			return r.edit(other, quietFile)
		},
		func() call {
			r.must(other, call{kind: unlock, user: "bob", path: lockedFile})
			return call{kind: lock, user: "bob", path: lockedFile}
		},
	}
}

// atEveryStep makes one call for each step that the call takes in the
// repository and that counts, and gives it to strike, held before that step.
func (r *rig) atEveryStep(m *member, counts func(step) bool, next func() call, strike func(*pause)) {
	r.t.Helper()
	var struck []string
	for {
		c, left := next(), len(struck)
		p := m.holdAt(func(s step) bool {
			if strings.Contains(s.path, repoFolder) && counts(s) {
				left--
			}
			return left < 0
		}, func() answer { return r.do(m, c) })
		if p == nil {
			break
		}
		struck = append(struck, p.String())
		func() {
			defer func() {
				if r.t.Failed() {
					r.t.Logf("at step %d, %v", len(struck), p.step)
				}
			}()
			strike(p)
		}()
	}
	require.GreaterOrEqual(r.t, len(struck), 5, "too few steps were intercepted: %v", struck)
	r.t.Log(len(struck), "steps")
}
