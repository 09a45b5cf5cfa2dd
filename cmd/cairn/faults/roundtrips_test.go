//go:build nfs

package faults

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rpcCounts are what one NFS client has sent, by operation.
type rpcCounts struct{ sent, failed map[string]int }

func countRPCs(t *testing.T, mount string) rpcCounts {
	text, err := os.ReadFile("/proc/self/mountstats")
	require.NoError(t, err)
	_, stats, found := strings.Cut(string(text), " mounted on "+mount+" ")
	require.True(t, found)
	stats, _, _ = strings.Cut(stats, "\ndevice ")
	_, stats, _ = strings.Cut(stats, "per-op statistics\n")
	counts := rpcCounts{map[string]int{}, map[string]int{}}
	for line := range strings.Lines(stats) {
		if fields := strings.Fields(line); len(fields) == 10 {
			op := strings.TrimSuffix(fields[0], ":")
			counts.sent[op], _ = strconv.Atoi(fields[1])
			counts.failed[op], _ = strconv.Atoi(fields[9])
		}
	}
	require.NotEmpty(t, counts.sent)
	return counts
}

// delayed counts the changes of names that the server turned down. It does
// that, with "try later", while it recalls a delegation.
func (c rpcCounts) delayed() int { return c.failed["RENAME"] + c.failed["LINK"] + c.failed["REMOVE"] }

// keepReading has nodes read quietFile until stop is called.
func (r *rig) keepReading(nodes ...*member) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var readers sync.WaitGroup
	for _, m := range nodes {
		readers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
				a := r.do(m, call{kind: read, user: "bob", path: quietFile})
				assert.True(r.t, a.outcome == succeeded || ctx.Err() != nil, a.text)
			}
		})
	}
	return func() {
		cancel()
		readers.Wait()
	}
}

// settledRPCs waits for a pause in a client's calls, so that the release of the file lock, which follows the answer, is counted.
func settledRPCs(t *testing.T, mount string) map[string]int {
	for last := countRPCs(t, mount).sent; ; {
		time.Sleep(30 * time.Millisecond)
		now := countRPCs(t, mount).sent
		if maps.Equal(now, last) {
			return now
		}
		last = now
	}
}

// queueSaves has a number of saves wait on one node, while another client holds the file lock. Its result lets them through.
func (r *rig) queueSaves(m, other *member, count int) (finish func()) {
	segments := func() int {
		names, _ := filepath.Glob(filepath.Join(atServer(r.repo.Dir), "cairn", "journal", "*", "[0-9]*")) // the pattern is valid
		return len(names)
	}
	held := flock.New(filepath.Join(other.repoDir(), "cairn.lock"), flock.SetFlag(os.O_RDWR))
	require.NoError(r.t, held.Lock())
	before := segments()
	var saving sync.WaitGroup
	for i := range count {
		c := r.history.newSave("ana", fmt.Sprintf("batch-%d/%d.txt", before, i), "")
		saving.Go(func() { assert.Equal(r.t, succeeded, r.do(m, c).outcome) })
	}
	time.Sleep(2 * time.Second) // nothing shows that they have queued; the count of segments does afterwards
	return func() {
		require.NoError(r.t, held.Unlock())
		saving.Wait()
		require.Equal(r.t, before+1, segments(), "the saves were not one batch")
	}
}

func TestNFSRoundTrips(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 3)
		node := r.nodes[0]
		stop := r.keepReading(r.nodes[1:]...)
		changes := r.changes(node)
		one := func(next func() call) func() func() {
			return func() func() {
				c := next()
				return func() { r.must(node, c) }
			}
		}
		for _, test := range []struct {
			name    string
			prepare func() (measured func())
			limit   int
		}{
			{"read", one(func() call { return call{kind: read, user: "ana", path: quietFile} }), 2},
			{"save", one(changes[0]), 40},
			{"32 saves", func() func() { return r.queueSaves(node, r.nodes[1], 32) }, 40},
			{"lock", one(changes[1]), 30},
		} {
			// The node's background work adds to some samples, so the least counts.
			var totals []int
			byTotal := map[int]map[string]int{}
			for range 11 {
				measured := test.prepare()
				before := settledRPCs(t, node.mount())
				measured()
				total, ops := 0, map[string]int{}
				for op, sent := range settledRPCs(t, node.mount()) {
					if n := sent - before[op]; n > 0 {
						total, ops[op] = total+n, n
					}
				}
				totals, byTotal[total] = append(totals, total), ops
			}
			slices.Sort(totals)
			least, median := totals[0], totals[len(totals)/2]
			t.Logf("%s: round trips %v\nthe least: %v\nthe median: %v", test.name, totals, byTotal[least], byTotal[median])
			assert.LessOrEqual(t, least, test.limit, test.name)
		}
		stop()
		r.mustAudit()
	})
}

func TestNFSNoSaveWaitsForARecall(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 3)
		node := r.nodes[0]
		stop := r.keepReading(r.nodes[1:]...)
		before := countRPCs(t, node.mount())
		var saves timings
		for !r.compacted() {
			require.Less(t, len(saves), 2000, "upkeep has not compacted the journal")
			saves = append(saves, r.mustSave(node, quietFile).took)
		}
		after := countRPCs(t, node.mount())
		stop()
		packs, err := filepath.Glob(filepath.Join(atServer(node.repoDir()), "objects", "pack", "*.pack"))
		require.NoError(t, err)
		t.Logf("saves: %v; %d packs are left", saves, len(packs))
		assert.Less(t, len(packs), len(saves), "upkeep has deleted no pack")
		assert.Equal(t, before.delayed(), after.delayed(), "failed before: %v\nand after: %v", before.failed, after.failed)

		// The count can show a recall. It takes tries, because a delegation is not always granted, and may come back at once.
		for try := 0; countRPCs(t, node.mount()).delayed() == after.delayed(); try++ {
			require.Less(t, try, 500, "replacing a file that another client has read was never delayed")
			old, replacement := "old"+strconv.Itoa(try), filepath.Join(node.mount(), "new")
			require.NoError(t, os.WriteFile(filepath.Join(atServer(node.mount()), old), []byte("old"), 0o600))
			require.NoError(t, os.WriteFile(replacement, []byte("new"), 0o600))
			_, err = os.ReadFile(filepath.Join(r.nodes[1].mount(), old))
			require.NoError(t, err)
			require.NoError(t, os.Rename(replacement, filepath.Join(node.mount(), old)))
		}
		r.mustAudit()
	})
}
