package index

import (
	"context"
	"time"
)

const (
	// restFactor is how much longer background indexing rests than it works.
	restFactor  = 15
	longestRest = 5 * time.Second
)

// A pacer gives turns to work that nobody is waiting for, one at a time, so
// that indexing leaves the processor to saves however many repositories change.
type pacer chan struct{}

// turn waits for a turn, or for ctx or urgent to end. The caller ends the
// turn, and says whether a rest is to follow.
func (p pacer) turn(ctx, urgent context.Context) (end func(rest bool)) {
	select {
	case p <- struct{}{}:
	case <-urgent.Done():
		return func(bool) {}
	case <-ctx.Done():
		return func(bool) {}
	}
	began := time.Now()
	return func(rest bool) {
		if !rest || urgent.Err() != nil {
			<-p
			return
		}
		time.AfterFunc(min(restFactor*time.Since(began), longestRest), func() { <-p })
	}
}
