package main

import (
	"context"
	"strconv"
)

// jgitPace turns the duration into a number of saves, which is what the model takes.
const jgitPace = 50

// jgitSaves runs the JGit model, which times and checks itself on its own copy of
// the seed.
func jgitSaves(editors int) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		t.settle(ctx)
		count := max(int(jgitPace*t.duration.Seconds()), 4*editors)
		said, err := runScript(ctx, t.peers, "jgit", t.seed.gitDir, strconv.Itoa(editors), strconv.Itoa(count), "fsync")
		if err != nil {
			return err
		}
		figures := map[string]float64{}
		for _, key := range []string{"saves_per_s", "p50_ms", "p99_ms", "lost"} {
			if figures[key], err = said.number(key); err != nil {
				return err
			}
		}
		t.record(rate, figures["saves_per_s"]*(1-figures["lost"]/float64(count)))
		t.record(p50, figures["p50_ms"])
		t.record(p99, figures["p99_ms"])
		t.recordLost(int(figures["lost"]))
		t.note("The JGit model has no HTTP, authentication, index or events, so it is a ceiling for that design.")
		return nil
	}
}
