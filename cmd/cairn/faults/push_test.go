package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// httpPusher is a clone from which bob pushes through the first node.
type httpPusher struct {
	*rig
	dir   string
	round int
}

func (r *rig) newHTTPPusher() *httpPusher {
	p := &httpPusher{rig: r, dir: r.t.TempDir()}
	gittest.Run(r.t, p.dir, "clone", "-q", p.remote(r.users["bob"]), ".")
	return p
}

func (p *httpPusher) remote(as testcluster.Client) string {
	return strings.Replace(p.nodes[0].URL, "://", "://"+as.Name+":"+as.Token+"@", 1) + "/git/" + repoFolder
}

// pushKinds are the two ways in which a push changes refs. Each has the rewrite of side among its changes.
var pushKinds = map[string][]string{"one ref": {"+HEAD:side"}, "atomic": {"--atomic", "+HEAD:side", "HEAD:refs/tags/new", ":gone"}}

// prepare makes a commit to push, and returns the refs as they are before and after that.
func (p *httpPusher) prepare(refspecs []string) (before, after string) {
	p.round++
	gittest.Commit(p.t, p.dir, "to be rewritten", nil)
	gittest.Run(p.t, p.dir, "push", "-q", p.remote(p.cluster.Admin), ":refs/tags/new")
	gittest.Run(p.t, p.dir, "push", "-q", "--force", "origin", "HEAD:refs/heads/side", "HEAD:refs/heads/gone")
	old := gittest.Run(p.t, p.dir, "rev-parse", "HEAD")
	gittest.Run(p.t, p.dir, "reset", "-q", "--hard", "HEAD^")
	gittest.Commit(p.t, p.dir, "pushed", map[string]string{"pushed": fmt.Sprint(p.round)})
	head := gittest.Run(p.t, p.dir, "rev-parse", "HEAD")
	if before, after = "gone "+old+"\nside "+old, "gone "+old+"\nside "+head; len(refspecs) > 1 {
		after = "side " + head + "\nnew " + head
	}
	return before, after
}

func (p *httpPusher) push(refspecs []string) answer {
	out, err := gittest.Command(p.dir, append([]string{"push", "origin"}, refspecs...)...).CombinedOutput()
	if err != nil {
		return answer{text: string(out) + err.Error()}
	}
	return answer{}
}

func pushedRefs(t *testing.T, repoDir string) string {
	return gittest.Run(t, repoDir, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads/side", "refs/heads/gone", "refs/tags")
}

func forEachKindOfPush(t *testing.T, test func(t *testing.T, refspecs []string)) {
	t.Parallel()
	for kind, refspecs := range pushKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, refspecs)
		})
	}
}

// changesRefs leaves out the staging of files, which a push shares with a save.
func changesRefs(s step) bool { return s.op == "rename" || s.op == "link" }

func TestPushIsFencedOffAtEveryStep(t *testing.T) {
	forEachKindOfPush(t, func(t *testing.T, refspecs []string) {
		r := startRig(t, 2)
		p := r.newHTTPPusher()
		r.nodes[1].omit("lock")
		for steps := 0; ; steps++ {
			_, after := p.prepare(refspecs)
			left := steps
			held := r.nodes[0].holdAt(func(s step) bool {
				if changesRefs(s) {
					left--
				}
				return left < 0
			}, func() answer { return p.push(refspecs) })
			if held == nil {
				require.Greater(t, steps, 8)
				break
			}
			r.mustSave(r.nodes[1], quietFile)
			require.Empty(t, held.resume(0).text, "at %v", held.step)
			require.Equal(t, after, pushedRefs(t, r.repo.Dir), "at %v", held.step)
		}
		mustVerify(t, r.nodes[0].Options.GitDir)
	})
}

func TestDiskFailsAtEveryStepOfAPush(t *testing.T) {
	forEachKindOfPush(t, func(t *testing.T, refspecs []string) {
		r := startRig(t, 1)
		p := r.newHTTPPusher()
		for steps := int32(1); ; steps++ {
			before, after := p.prepare(refspecs)
			var left atomic.Int32
			left.Store(steps)
			r.nodes[0].setHook(func(s step) syscall.Errno {
				if (changesRefs(s) || s.op == "sync") && left.Add(-1) == 0 {
					return syscall.EIO
				}
				return 0
			})
			said := p.push(refspecs).text
			r.nodes[0].setHook(nil)
			r.mustSave(r.nodes[0], quietFile) // which settles any doubt
			possible := []string{before}
			if said == "" {
				possible = []string{after}
			} else if strings.Contains(said, "may or may not") {
				possible = append(possible, after)
			}
			require.Contains(t, possible, pushedRefs(t, r.repo.Dir), "step %d: %s", steps, said)
			if left.Load() > 0 {
				require.Greater(t, steps, int32(15))
				break
			}
		}
		mustVerify(t, r.nodes[0].Options.GitDir)
	})
}

func TestPowerCutDuringAPush(t *testing.T) {
	forEachKindOfPush(t, func(t *testing.T, refspecs []string) {
		m := startMains(t)
		m.mustSave(m.nodes[0], quietFile)
		p := m.newHTTPPusher()
		before, after := p.prepare(refspecs)
		m.cutAt(step.changes)
		require.Empty(t, p.push(refspecs).text)
		cuts := m.end()
		require.Greater(t, len(cuts), 3)
		for _, c := range cuts {
			dir := t.TempDir()
			require.NoError(t, c.image.write(dir))
			mustVerify(t, dir)
			got := pushedRefs(t, filepath.Join(dir, repoFolder))
			if c.before != "the end" && got == before {
				continue
			}
			require.Equal(t, after, got, "before %s", c.before)
			require.Contains(t, gittest.Run(t, filepath.Join(dir, repoFolder), "for-each-ref", "refs/former"), strings.Fields(before)[1])
		}
	})
}

func TestPowerCutDuringAnImport(t *testing.T) {
	t.Parallel()
	source := gittest.Work(t, map[string]string{"a.txt": "a"})
	m := startMains(t)
	m.nodes[0].Options.Args = []string{"--allow-import-from", source}
	require.NoError(t, m.nodes[0].Restart())
	m.cutAt(step.changes)
	imports := testcluster.API + "/tenants/default/imports"
	id := m.users["ana"].Post(imports, testcluster.Object{"name": "moved", "url": source}).Want(t, http.StatusAccepted).Field(t, "id")
	require.Eventually(t, func() bool { return strings.Contains(m.users["ana"].Get(imports+"/"+id).Text(), `"state":"done"`) }, testcluster.Patience(), 20*time.Millisecond)
	for _, c := range m.end() {
		dir := t.TempDir()
		require.NoError(t, c.image.write(dir))
		mustVerify(t, dir)
		moved := filepath.Join(dir, "default", "moved.git")
		if _, err := os.Stat(moved); err == nil || c.before == "the end" {
			require.Equal(t, "a", gittest.Run(t, moved, "show", "HEAD:a.txt"), "before %s", c.before)
		}
	}
}
