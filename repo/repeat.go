package repo

import (
	"context"
	"time"
)

// Repeat does a round of work at once, and another after each pause, until ctx ends.
func Repeat(ctx context.Context, pause time.Duration, round func()) {
	for ctx.Err() == nil {
		round()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
