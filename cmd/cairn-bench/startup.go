package main

import (
	"context"

	"github.com/cairnrepo/cairn/repo"
)

// bringUp starts a system on an empty directory and gives it the seed, measuring
// on the way what can be measured only then.
func (b *bench) bringUp(ctx context.Context, s system) error {
	start := b.trial("ready", s.name())
	start.settle(ctx)
	b.running = append(b.running, s)
	ready, err := s.start(ctx)
	if err != nil {
		return err
	}
	start.record(measure{Name: "until ready", Unit: "ms", Better: lower}, millis(ready))
	b.weigh(ctx, s, "fresh")

	indexing, err := s.load(ctx, b.seed)
	if err != nil {
		return err
	}
	if indexing > 0 {
		b.trial("index", s.name()).record(measure{Name: "until all is searchable", Unit: "s", Better: lower}, indexing.Seconds())
	}
	b.weigh(ctx, s, "with the seed")
	return nil
}

// weigh records the resident memory of a system's processes, after it has been at
// rest for five times as long as a workload runs.
func (b *bench) weigh(ctx context.Context, s system, state string) {
	t := b.trial("memory", s.name())
	if !t.chosen(t.workload) {
		return
	}
	t.settle(ctx)
	if !repo.Sleep(ctx, 5*b.duration) {
		return
	}
	used, err := usageOf(s.pids())
	if err != nil {
		t.note("Memory was not measured: %v.", err)
		return
	}
	t.record(measure{Name: state, Unit: "MB", Better: lower}, float64(used.resident)/1e6)
}
