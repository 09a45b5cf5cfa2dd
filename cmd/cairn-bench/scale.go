package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/cairnrepo/cairn/repo"
)

// A node's memory budget, as docs/operations.md states it.
const budgetMB, budgetMBPerFile = 256, 0.004

const filesInUse = 1000

// tenfold measures the everyday calls on a repository of some size, and on one that
// is ten times that in one way. The larger size is a share of --scale.
func tenfold(share float64, grow func(s *shape, size int)) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		large := max(int(share*float64(t.scale)), 10*seldomChanges)
		for _, size := range []int{large / 10, large} {
			sh := shape{files: min(t.scale, 1000), commits: min(t.scale, 1000)}
			grow(&sh, size)
			err := t.alone(ctx, func(t *trial, s *cairn) error {
				return t.everyday(ctx, s, sh, " at "+humanize.Comma(int64(size)))
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (t *trial) everyday(ctx context.Context, s *cairn, sh shape, at string) error {
	generated := &seed{gitDir: filepath.Join(s.dir, "generated.git")}
	if err := sh.generate(ctx, generated.gitDir); err != nil {
		return err
	}
	peak := watchMemory(s.nodes[0].PID())
	searchable, err := s.load(ctx, generated)
	if err != nil {
		return err
	}
	c, began := newClient(s.nodes[0].URL), time.Now()
	defer c.close()
	if err := awaitHistory(ctx, c); err != nil {
		return err
	}
	t.record(measure{Name: "until files and history are indexed" + at, Unit: "s"}, (searchable + time.Since(began)).Seconds())
	err = s.sideBySide(ctx, sh.locks, func(c *client, i int) error {
		_, err := c.do(http.MethodPut, fmt.Sprint(cairnRepo, "/locks/held/", i), nil, s.auth)
		return err
	})
	if err != nil {
		return err
	}
	t.settle(ctx)

	random := rand.New(rand.NewPCG(2, 2))
	// As many files are in use at both sizes, from all over the repository.
	used := random.Perm(sh.files)[:min(sh.files, filesInUse)]
	anyFile := func() string { return sh.path(used[random.IntN(len(used))]) }
	var firstReads []time.Duration
	for _, i := range used {
		c.waited = 0
		if _, err := s.read(c, sh.path(i)); err != nil {
			return err
		}
		firstReads = append(firstReads, c.waited)
	}
	t.record(measure{Name: "first read of a file" + at + ", p50", Unit: "ms"}, millis(percentile(firstReads, 50)))
	history := func(path string, least int) error {
		n, err := s.history(c, path, historyPage)
		if err == nil && n < least {
			err = fmt.Errorf("the history of %q came with %d revisions in place of %d", path, n, least)
		}
		return err
	}
	c.waited = 0
	if err := history(seldom, seldomChanges); err != nil {
		return err
	}
	t.record(measure{Name: "first history of a rarely changed file" + at, Unit: "ms"}, millis(c.waited))
	var own []file
	for range filesEach {
		own = append(own, file{path: sh.path(len(own) * sh.files / filesEach)})
	}
	e, err := newEditor(s, c, own[:min(len(own), sh.files/filesEach+1)])
	if err != nil {
		return err
	}
	for _, call := range []struct {
		name string
		step func() error
	}{
		{"read", func() error { _, err := s.read(c, anyFile()); return err }},
		{"list", func() error { _, err := s.list(c, path.Dir(anyFile())); return err }},
		{"history of any file", func() error { return history(anyFile(), 1) }},
		{"history of a rarely changed file", func() error { return history(seldom, seldomChanges) }},
		{"lock and unlock", func() error { return s.lockAndUnlock(c, anyFile()) }},
		{"save", e.edit},
	} {
		o := drive(ctx, []worker{{c, call.step}}, t.duration/5)
		if o.failure != nil {
			return o.failure
		}
		t.record(measure{Name: call.name + at + ", p50", Unit: "ms"}, millis(percentile(o.latencies, 50)))
	}
	t.recordPeak("peak memory"+at, peak)
	t.record(measure{Name: "memory budget" + at, Unit: "MB"}, budgetMB+budgetMBPerFile*float64(sh.files))
	return nil
}

// awaitHistory returns when a node has indexed the history of the repositories that it knows.
func awaitHistory(ctx context.Context, c *client) error {
	for {
		gauge, err := gauges(c)
		if err != nil || gauge("cairn_histories_behind") == 0 {
			return err
		}
		if !repo.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}
