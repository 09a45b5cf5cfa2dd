package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/refs"
)

// pusher is an admin who pushes straight into the directory.
type pusher struct {
	*rig
	work   string
	tries  int
	pushed map[string][]string // commits by branch
}

func (r *rig) newPusher() *pusher {
	p := &pusher{rig: r, work: r.t.TempDir(), pushed: map[string][]string{}}
	gittest.Run(r.t, r.repo.Dir, "config", "receive.autogc", "false") // it would detach, and collide with our own gc
	gittest.Run(r.t, p.work, "clone", "-q", "--no-local", r.repo.Dir, ".")
	return p
}

// push adds a commit to main's tip, and pushes it to a branch. Git may lose a race for main, and says so.
func (p *pusher) push(branch string) {
	p.t.Helper()
	p.tries++
	gittest.Run(p.t, p.work, "fetch", "-q")
	gittest.Run(p.t, p.work, "reset", "-q", "--hard", "origin/main")
	gittest.Commit(p.t, p.work, "Push", map[string]string{"pushed.txt": fmt.Sprint(p.tries)})
	output, err := gittest.Command(p.work, "push", "origin", "HEAD:refs/heads/"+branch).CombinedOutput()
	if err != nil {
		require.Regexp(p.t, `HEAD -> main \((fetch first|non-fast-forward|failed to update ref|incorrect old value provided)\)`, string(output))
		return
	}
	p.pushed[branch] = append(p.pushed[branch], gittest.Run(p.t, p.work, "rev-parse", "HEAD"))
}

func (p *pusher) requireNothingLost() {
	p.t.Helper()
	require.NotEmpty(p.t, p.pushed)
	for branch, commits := range p.pushed {
		log := gittest.Run(p.t, p.repo.Dir, "rev-list", branch)
		for _, commit := range commits {
			require.Contains(p.t, log, commit, "pushed to %s", branch)
		}
	}
	p.requireNoFailure(anyCall)
	p.mustAudit()
}

func TestStockGitAtEveryStep(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	p := r.newPusher()
	for _, interfere := range []func(){
		func() { p.push("main") },
		func() { gittest.Run(t, r.repo.Dir, "gc", "-q", "--prune=now") }, // it also packs the refs
	} {
		// What a node does inside its own folder is nothing to git.
		visible := func(s step) bool { return s.to != "" || s.op == "unlink" }
		r.atEveryStep(r.nodes[1], visible, r.changes(r.nodes[0])[0], func(held *pause) {
			interfere()
			a := held.resume(0)
			require.Equal(t, succeeded, a.outcome, a.text)
		})
	}
	p.requireNothingLost()
}

func TestStockGitUnderLoad(t *testing.T) {
	t.Parallel()
	r := startRig(t, 3)
	p, stop := r.newPusher(), r.load()
	for i := range byForm(6, 100) {
		p.push("main")
		gittest.Run(t, r.repo.Dir, "pack-refs", "--all")
		p.push(fmt.Sprint("side/", i))
		_, err := r.git("gc", "-q")
		require.NoError(t, err)
	}
	r.progress(r.nodes...)
	stop()
	p.requireNothingLost()
}

func TestLeftoverLockFile(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	stop := r.load()
	path := filepath.Join(r.repo.Dir, "refs", "heads", "main.lock")
	for _, age := range []time.Duration{time.Hour, refs.AbandonedAfter - 2*time.Second} {
		left, written := filepath.Join(r.repo.Dir, "left"), time.Now().Add(-age)
		require.NoError(t, os.WriteFile(left, nil, 0o600))
		require.NoError(t, os.Chtimes(left, written, written))
		require.Eventually(t, func() bool { return os.Link(left, path) == nil }, time.Minute, time.Millisecond)
		require.NoError(t, os.Remove(left))
		t.Logf("with a lock of age %v, a save took %v", age, r.mustSave(r.nodes[0], quietFile).took)
		require.Greater(t, time.Since(written), refs.AbandonedAfter-time.Second/10, "the lock of a git that may be alive was broken")
		r.progress(r.nodes...)
	}
	stop()
	r.requireNoFailure(anyCall)
	r.mustAudit()
}
