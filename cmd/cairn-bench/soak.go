package main

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// A soak is cut into windows. The first fills the caches, so the second stands for the start.
const (
	soakWindows = 6
	fullSoak    = 30 * time.Minute
)

var reportedWindows = map[int]string{1: "early", 3: "midway", soakWindows - 1: "late"}

// A window is what a stretch of the soak came to.
type window struct {
	latencies map[string][]time.Duration // by the kind of chore
	vitals    [][]vitals                 // by node
	cpu       time.Duration              // of all nodes, for each chore done
}

// soaks keeps three nodes of their own under a steady, mixed load for --soak.
func soaks(ctx context.Context, t *trial) error {
	return t.alone(ctx, func(t *trial, s *cairn) error {
		if _, err := s.load(ctx, t.seed); err != nil {
			return err
		}
		tip, err := s.tip(ctx)
		if err != nil {
			return err
		}
		m := &mix{trial: t, cairn: s}
		defer m.close()
		if err := m.prepare(ctx); err != nil {
			return err
		}
		for i := 0; i < soakWindows && ctx.Err() == nil; i++ {
			w := m.runWindow(ctx, t.soak/soakWindows)
			t.log.Printf("window %d of %d: %s of processor for each operation", i+1, soakWindows, w.cpu)
			for node, samples := range w.vitals {
				t.log.Printf("  node %s: %+v", nodeName(node), summarize(samples))
			}
			if name := reportedWindows[i]; name != "" {
				m.recordWindow(w, name)
			}
		}
		if err := m.mergePushes(ctx); err != nil {
			return err
		}
		t.settle(ctx)
		versions, err := s.versionsSince(ctx, tip)
		if err != nil {
			return err
		}
		var saved, found int
		for _, e := range m.editors {
			saved, found = saved+len(e.saved), found+countFound(s, versions, e.saved)
		}
		t.record(measure{Name: "saves"}, float64(saved))
		t.recordLost(saved - found)
		return nil
	})
}

func (m *mix) runWindow(ctx context.Context, length time.Duration) window {
	w := window{latencies: map[string][]time.Duration{}, vitals: make([][]vitals, len(m.cairn.nodes))}
	before, _ := usageOf(m.cairn.pids()) // without /proc the figure is zero
	stretch, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	outcomes, failures := make([]outcome, len(m.chores)), make([]error, len(w.vitals))
	var running sync.WaitGroup
	for i, c := range m.chores {
		running.Go(func() { outcomes[i] = c.repeat(stretch, length) })
	}
	for i, node := range m.cairn.nodes {
		running.Go(func() { w.vitals[i], failures[i] = sampleVitals(stretch, node.URL) })
	}
	running.Wait()
	after, _ := usageOf(m.cairn.pids())

	done := 0
	for i, o := range outcomes {
		kind := m.chores[i].kind
		w.latencies[kind], done = append(w.latencies[kind], o.latencies...), done+len(o.latencies)
		if o.failure != nil {
			m.problem(fmt.Errorf("%s failed %d times, such as: %w", kind, o.failed, o.failure))
		}
	}
	for _, err := range failures {
		if err != nil {
			m.problem(err)
		}
	}
	w.cpu = (after.cpu - before.cpu) / time.Duration(max(done, 1))
	return w
}

func (m *mix) recordWindow(w window, when string) {
	record := func(name, unit string, value float64) {
		m.record(measure{Name: name + ", " + when, Unit: unit, Better: lower}, value)
	}
	for i, samples := range w.vitals {
		v, node := summarize(samples), " of node "+nodeName(i)
		record("memory"+node, "MB", v.residentMB)
		record("heap"+node, "MB", v.heapMB)
		record("descriptors"+node, "", v.descriptors)
		record("goroutines"+node, "", v.goroutines)
		record("worst index lag"+node, "ms", v.lagMillis)
	}
	record("processor for each operation", "ms", millis(w.cpu))
	for _, c := range m.chores {
		if times := w.latencies[c.kind]; len(times) > 0 {
			record(c.kind+" p50", "ms", millis(percentile(times, 50)))
			record(c.kind+" p99", "ms", millis(percentile(times, 99)))
			delete(w.latencies, c.kind)
		}
	}
}
