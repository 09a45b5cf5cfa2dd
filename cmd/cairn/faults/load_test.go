package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// Few files, so that editors collide.
var busyFiles = []string{"a.txt", "b.txt", "rules/c.txt", "rules/deep/d.txt"}

// load has each user read, save, lock and unlock on the nodes, by default all, until stop is called.
func (r *rig) load(nodes ...*member) (stop func()) {
	if nodes == nil {
		nodes = r.nodes
	}
	ctx, cancel := context.WithCancel(r.t.Context())
	var editors sync.WaitGroup
	for _, m := range nodes {
		for user := range r.users {
			dice := random(fmt.Sprint(r.t.Name(), m.Options.Name, user))
			editors.Go(func() {
				for ctx.Err() == nil {
					pause := time.Duration(dice.IntN(20)) * time.Millisecond
					if o := r.act(m, user, dice).outcome; o == refused || o == unknown {
						pause += 100 * time.Millisecond
					}
					time.Sleep(testcluster.Stretch(pause))
				}
			})
		}
	}
	stop = func() {
		cancel()
		editors.Wait()
	}
	r.progress(nodes...)
	return stop
}

func (r *rig) act(m *member, user string, dice *rand.Rand) answer {
	c := call{kind: read, user: user, path: busyFiles[dice.IntN(len(busyFiles))]}
	switch roll := dice.IntN(100); {
	case roll < 50:
		seen := r.do(m, c)
		if seen.outcome != succeeded {
			return seen
		}
		c = r.history.newSave(user, c.path, seen.got)
	case roll < 58:
		c.kind = lock
	case roll < 72:
		c.kind = unlock
	case roll < 82:
		c.kind = holder
	}
	return r.do(m, c)
}

// await waits until each of the nodes has had n calls that began from now on and that match.
func (r *rig) await(what string, n int, match func(entry) bool, nodes ...*member) {
	r.t.Helper()
	since := time.Since(origin)
	for _, m := range nodes {
		require.Eventually(r.t, func() bool {
			return len(r.history.where(func(e entry) bool { return e.node == m && e.began > since && match(e) })) >= n
		}, testcluster.Patience(), testcluster.Stretch(20*time.Millisecond), "%s on %s", what, m.Options.Name)
	}
}

// progress waits until the load has saved on each of the nodes.
func (r *rig) progress(nodes ...*member) {
	r.t.Helper()
	r.await("saves", byForm(3, 20), func(e entry) bool { return e.kind == save && e.outcome == succeeded }, nodes...)
}

// requireNoFailure fails the test if a node could not serve a call that matches.
func (r *rig) requireNoFailure(match func(entry) bool) {
	r.t.Helper()
	for _, e := range r.history.where(func(e entry) bool { return match(e) && e.text != "" }) {
		require.NotContains(r.t, []outcome{refused, unknown}, e.outcome, "on %s: %s", e.node.Options.Name, e.text)
	}
}

func anyCall(entry) bool { return true }
