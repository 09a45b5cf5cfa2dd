package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	restAfter = 5 * time.Second
	// A node is quiet if it allocates less than quietBytes between two looks. Less work than burstBytes leaves little to return.
	quietBytes, burstBytes = 1 << 20, 64 << 20
)

// returnIdleMemory gives caches and garbage back to the system when the node has nothing to do.
func returnIdleMemory(ctx context.Context, dir *repo.Directory) {
	var freed bool
	var atLook, atReturn uint64
	repo.Repeat(ctx, restAfter, func() {
		again := freed && dir.Resting() // a handle's follower lets go of it a moment later
		now := allocated()
		burstOver := now-atLook < quietBytes && now-atReturn > burstBytes
		if freed, atLook = dir.Rest(), now; freed || again || burstOver {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
			atReturn = now
		}
	})
}

// allocated counts the bytes that the process has ever taken from its heap.
func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
