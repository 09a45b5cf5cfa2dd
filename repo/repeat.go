package repo

import (
	"context"
	"time"
)

// Repeat does a round of work at once, and another after each pause, until ctx ends.
func Repeat(ctx context.Context, pause time.Duration, round func()) {
	for ctx.Err() == nil {
		round()
		Sleep(ctx, pause)
	}
}

// Sleep reports whether d passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
