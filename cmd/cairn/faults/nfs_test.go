//go:build nfs

package faults

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo"
)

// saveWhenAble tries to save quietFile until that succeeds.
func (r *rig) saveWhenAble(m *member) {
	r.t.Helper()
	testcluster.Within(r.t, time.Minute, func(t *assert.CollectT) {
		a := r.do(m, call{kind: read, user: "ana", path: quietFile})
		if a.outcome == succeeded {
			a = r.do(m, r.history.newSave("ana", quietFile, a.got))
		}
		assert.Equal(t, succeeded, a.outcome, a.text)
	})
}

func TestNFSHolderCutOffPastItsLease(t *testing.T) {
	inLab(t, nil, func() {
		r := startRig(t, 3)
		holder, others := r.nodes[2], r.nodes[:2]
		// The load starts later, so that the held step is this save's.
		p := r.holdSave(holder, step.movesBranch)
		heal, began := cutOff(t, 2), time.Now()
		p.verdict <- 0 // the rename now hangs in the kernel, and reaches the server after the healing
		r.saveWhenAble(others[0])
		took := time.Since(began)
		t.Logf("another node saved %v after the cut, with a lease of %v", took, lease)
		stop := r.load(others...)
		heal()
		<-p.done
		require.NotEqual(t, succeeded, p.answer.outcome)
		r.saveWhenAble(holder)
		stop()
		stop = r.load()
		stop()
		r.mustAudit()
		require.Less(t, took, 2*lease)
	})
}

func TestNFSClientCutOffUnderLoad(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 3)
		stop := r.load()
		heal, began := cutOff(t, 2), time.Now()
		time.Sleep(2 * lease)
		r.progress(r.nodes[:2]...)
		heal()
		r.progress(r.nodes...)
		stop()
		r.mustAudit()
		r.requireSavesWithinTwoLeases(began)
	})
}

func TestNFSServerRestart(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 3)
		stop := r.load()
		began := time.Now()
		operate(t, "nfs-restart")
		r.progress(r.nodes...)
		stop()
		r.mustAudit()
		r.requireSavesWithinTwoLeases(began)
	})
}

// requireSavesWithinTwoLeases bounds the longest time, since a fault began, in which the cluster made no save.
func (r *rig) requireSavesWithinTwoLeases(began time.Time) {
	ends := timings{began.Sub(origin)}
	for _, e := range r.history.where(func(e entry) bool { return e.kind == save && e.outcome == succeeded && e.ended > ends[0] }) {
		ends = append(ends, e.ended)
	}
	slices.Sort(ends)
	var longest time.Duration
	for i := range ends[1:] {
		longest = max(longest, ends[i+1]-ends[i])
	}
	r.t.Logf("no save for %v, with a lease of %v", longest, lease)
	require.Less(r.t, longest, 2*lease)
}

// status returns a number from what the kernel says of the node's process.
func (m *member) status(t *testing.T, name string) int {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", m.PID()))
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	n, err := strconv.Atoi(strings.Fields(rest)[0])
	require.NoError(t, err)
	return n
}

func TestNFSHungMount(t *testing.T) {
	inLab(t, nil, func() {
		const callers, waves = 100, 5
		r := startUnsupervised(t, 2)
		hung := r.nodes[1]
		r.mustSave(hung, quietFile)
		ready := func(status int) time.Duration {
			began := time.Now()
			testcluster.Within(t, time.Minute, func(t *assert.CollectT) { r.cluster.Anonymous().Via(hung.url()).Get("/readyz").Want(t, status) })
			return time.Since(began)
		}
		threads, memory := hung.status(t, "Threads"), hung.status(t, "VmRSS")
		heal := cutOff(t, 1)
		var took timings
		var mu sync.Mutex
		var calls sync.WaitGroup
		wave := func() {
			for i := range callers {
				c := call{kind: read, user: "ana", path: quietFile}
				if i%10 == 0 {
					c = r.history.newSave("ana", fmt.Sprint("hung-", i), "")
				}
				calls.Go(func() {
					a := r.do(hung, c)
					assert.NotEmpty(t, a.code, a.text)
					assert.Contains(t, []outcome{refused, unknown}, a.outcome, a.text)
					mu.Lock()
					defer mu.Unlock()
					took = append(took, a.took)
				})
			}
		}
		wave()
		noticed := ready(http.StatusServiceUnavailable)
		for range waves - 1 {
			calls.Wait()
			wave()
		}
		calls.Wait()
		threadsNow, memoryNow := hung.status(t, "Threads"), hung.status(t, "VmRSS")
		t.Logf("/readyz failed after %v; requests: %v; threads %d to %d; memory %d to %d KiB", noticed, took, threads, threadsNow, memory, memoryNow)
		require.Less(t, noticed, 2*repo.Deadline)
		require.Less(t, slices.Max(took), 2*repo.Deadline)
		require.Less(t, threadsNow, threads+callers/2)
		require.Less(t, memoryNow, memory+64<<10)
		heal()
		t.Logf("ready again %v after the healing", ready(http.StatusOK))
		r.saveWhenAble(hung)
		r.mustAudit()
	})
}

func TestNFSUnsafeMountIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		flags []string
		named string
	}{
		"version-3":  {[]string{"--vers", "3"}, "vers=4"},
		"version-40": {[]string{"--vers", "4.0"}, "vers=4"},
		"nolock":     {[]string{"--vers", "3", "--opts", "nolock"}, "nolock"},
		"local_lock": {[]string{"--vers", "3", "--opts", "local_lock=flock"}, "local_lock"}, // version 4 drops both options
		"nocto":      {[]string{"--opts", "nocto"}, "nocto"},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, append(test.flags, "--clients", "1"), func() {
				node := prepareRig(t, 1).nodes[0]
				err := node.Start()
				t.Log(err)
				require.ErrorContains(t, err, test.named)
				require.NoDirExists(t, node.Options.GitDir+"/.cairn")
			})
		})
	}
}
