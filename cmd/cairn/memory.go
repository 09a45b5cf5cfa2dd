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
	for ticks := time.Tick(restAfter); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if dir.Rest() {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
		}
	}
}
