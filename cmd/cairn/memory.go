package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const restAfter = 5 * time.Second

// returnIdleMemory gives the cache back to the system when the node has nothing to do.
func returnIdleMemory(ctx context.Context, dir *repo.Directory) {
	for ticks, freed := time.Tick(restAfter), false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		again := freed // a handle's follower lets go of it a moment later
		if freed = dir.Rest(); freed || again && dir.Resting() {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
		}
	}
}
