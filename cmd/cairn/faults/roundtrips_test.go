//go:build nfs

package faults

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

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

func TestNFSRoundTrips(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 3)
		node := r.nodes[0]
		stop := r.keepReading(r.nodes[1:]...)
		changes := r.changes(node)
		for _, test := range []struct {
			name  string
			next  func() call
			limit int
		}{
			{"read", func() call { return call{kind: read, user: "ana", path: quietFile} }, 2},
			{"save", changes[0], 40},
			{"lock", changes[1], 30},
		} {
			// The node's background work adds to some samples, so the least counts.
			var totals []int
			byTotal := map[int]map[string]int{}
			for range 15 {
				c := test.next()
				before := countRPCs(t, node.mount())
				r.must(node, c)
				total, ops := 0, map[string]int{}
				for op, sent := range countRPCs(t, node.mount()).sent {
					if n := sent - before.sent[op]; n > 0 {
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
