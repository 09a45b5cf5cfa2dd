package cluster

import (
	"context"
	"time"
)

const (
	// heartbeat is how often a node at rest gives a sign of life.
	heartbeat = 3 * time.Second
	// silence is how long a node may give none before it counts as gone.
	silence = 10 * time.Second
	// quickest is the first pause after something has changed.
	quickest = 20 * time.Millisecond
)

// A pulse repeats a job quickly after a change, and then ever more slowly until
// it runs once a heartbeat. So nodes meet at once, and rest is cheap.
type pulse struct {
	wake chan struct{}
}

func newPulse() *pulse {
	return &pulse{wake: make(chan struct{}, 1)}
}

// hurry runs the job now and returns to the quickest pace.
func (p *pulse) hurry() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *pulse) run(ctx context.Context, job func()) {
	for pause := quickest; ctx.Err() == nil; {
		job()
		select {
		case <-ctx.Done():
		case <-p.wake:
			pause = quickest
		case <-time.After(pause):
			pause = min(pause*3/2, heartbeat)
		}
	}
}
