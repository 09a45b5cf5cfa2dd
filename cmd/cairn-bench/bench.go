package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// A bench is one run: a seed, the systems that serve it, and their figures.
type bench struct {
	options
	log     *log.Logger
	scratch string
	seed    *seed
	running []system
	report  *report
}

func newBench(ctx context.Context, o options, logger *log.Logger) (*bench, error) {
	dir, err := filepath.Abs(o.dir)
	if err != nil {
		return nil, err
	}
	b := &bench{options: o, log: logger}
	if b.scratch, err = os.MkdirTemp(dir, "cairn-bench-"); err != nil {
		return nil, err
	}
	// Started by root, the peers run as another user, who must get through.
	if err = os.Chmod(b.scratch, 0o711); err == nil {
		b.log.Print("preparing the seed")
		b.seed, err = makeSeed(ctx, o.seed, filepath.Join(b.scratch, "seed.git"))
	}
	if err != nil {
		b.close()
		return nil, err
	}
	b.report = newReport(o, b.seed, describeMachine(b.scratch))
	return b, nil
}

// start runs the chosen systems and gives each the seed, one at a time.
func (b *bench) start(ctx context.Context) error {
	for _, name := range b.systems {
		if name == jgitName || name == floorName {
			continue // it runs only during a trial
		}
		b.log.Printf("starting %s and loading the seed", name)
		s := newSystem(name, b.options, filepath.Join(b.scratch, name))
		if err := b.bringUp(ctx, s); err != nil {
			return fmt.Errorf("start %s: %w", name, err)
		}
	}
	return nil
}

// measure runs each workload on all systems before the next, so that figures
// that are compared were taken close together in time.
func (b *bench) measure(ctx context.Context) error {
	for _, w := range workloads {
		if !b.chosen(w.name) {
			continue
		}
		for _, s := range b.running {
			if w.run != nil && (w.fits == nil || w.fits(s)) {
				b.attempt(ctx, w, s.name(), func(t *trial) error {
					t.system = s
					return w.run(ctx, t)
				})
			}
			if w.floor != nil && is[*cairn](s) && slices.Contains(b.systems, floorName) {
				b.attempt(ctx, w, floorName, func(t *trial) error {
					t.system = s
					return onFloor(w.floor)(ctx, t)
				})
			}
		}
		if w.model != nil && slices.Contains(b.systems, jgitName) {
			b.attempt(ctx, w, jgitName, func(t *trial) error { return w.model(ctx, t) })
		}
	}
	return context.Cause(ctx)
}

// attempt runs one trial. Its failure is a result, and the run goes on.
func (b *bench) attempt(ctx context.Context, w workload, name string, job func(*trial) error) {
	if ctx.Err() != nil {
		return
	}
	b.log.Printf("%s on %s", w.name, name)
	t := b.trial(w.name, name)
	if err := job(t); err != nil {
		t.problem(fmt.Errorf("not measured: %w", err))
	}
}

func (b *bench) chosen(workload string) bool {
	return slices.Contains(b.workloads, workload)
}

func (b *bench) close() {
	var err error
	for _, s := range b.running {
		err = errors.Join(err, s.stop())
	}
	if err = errors.Join(err, os.RemoveAll(b.scratch)); err != nil {
		b.log.Printf("cleaning up: %v", err)
	}
}
