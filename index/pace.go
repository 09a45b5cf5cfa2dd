package index

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/cores"
)

const (
	// While saves go on, indexing rests this much longer than it works, divided by the number of processors.
	restFactor  = 20
	longestRest = 5 * time.Second
	// Saves count as going on until none has come for this long.
	lull = 50 * time.Millisecond
)

// A pacer leaves the processor to saves, however much there is to index: while
// they go on, work that nobody is waiting for takes turns, with rests between.
type pacer struct {
	turns turnstile
	saved atomic.Int64 // the uptime of the last change to any repository
}

func (p *pacer) saving() bool { return uptime()-time.Duration(p.saved.Load()) < lull }

// turn returns when it is the caller's turn, when there is no need for turns,
// or when ctx ends or hurry is closed. The caller ends the turn.
func (p *pacer) turn(ctx context.Context, hurry <-chan struct{}) (end func()) {
	for p.saving() && ctx.Err() == nil {
		select {
		case p.turns <- struct{}{}:
			began := time.Now()
			return func() {
				time.AfterFunc(min(restFactor*time.Since(began)/time.Duration(cores.Count), longestRest), p.turns.leave)
			}
		case <-hurry:
			return func() {}
		case <-time.After(lull):
		}
	}
	return func() {}
}
