package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// warmUpShare is the part of the duration that is run first, unmeasured.
const warmUpShare = 5

// A worker repeats one operation on its own connection, with no pause.
type worker struct {
	client *client
	// step does the operation once and checks the answer.
	step func() error
}

// An outcome is what a stretch of load came to.
type outcome struct {
	elapsed   time.Duration
	latencies []time.Duration // of the steps that succeeded
	failed    int
	failure   error // one of them
}

// drive runs the workers side by side, each at least once, and waits for the
// steps that are under way when the time is up.
func drive(ctx context.Context, workers []worker, duration time.Duration) outcome {
	var total outcome
	var mu sync.Mutex
	var running sync.WaitGroup
	began := time.Now()
	for _, w := range workers {
		running.Go(func() {
			var own outcome
			for again := true; again; again = time.Since(began) < duration && ctx.Err() == nil {
				w.client.waited = 0
				if err := w.step(); err != nil {
					own.failed, own.failure = own.failed+1, cmp.Or(own.failure, err)
				} else {
					own.latencies = append(own.latencies, w.client.waited)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			total.latencies = append(total.latencies, own.latencies...)
			total.failed, total.failure = total.failed+own.failed, cmp.Or(total.failure, own.failure)
		})
	}
	running.Wait()
	total.elapsed = time.Since(began)
	return total
}

// connect makes n clients, dealt out over up to this many nodes, and returns once
// those are at rest. Call the function to close them.
func (t *trial) connect(ctx context.Context, n, nodes int) ([]*client, func(), error) {
	urls, err := t.system.urls(ctx, nodes)
	if err != nil {
		return nil, nil, err
	}
	t.settle(ctx)
	clients := make([]*client, n)
	for i := range clients {
		clients[i] = newClient(urls[i%len(urls)])
	}
	return clients, func() {
		for _, c := range clients {
			c.close()
		}
	}, nil
}

// runLoad warms up, calls warm if it is not nil, and then measures. It records the
// latency, and reports what failed in either part.
func (t *trial) runLoad(ctx context.Context, workers []worker, warm func()) outcome {
	warmUp := drive(ctx, workers, t.duration/warmUpShare)
	if warm != nil {
		warm()
	}
	o := drive(ctx, workers, t.duration)
	if len(o.latencies) > 0 {
		t.record(p50, millis(percentile(o.latencies, 50)))
		t.record(p99, millis(percentile(o.latencies, 99)))
	}
	if failure := cmp.Or(o.failure, warmUp.failure); failure != nil {
		t.problem(fmt.Errorf("%d of %d failed, and %d while warming up, such as: %w",
			o.failed, o.failed+len(o.latencies), warmUp.failed, failure))
	}
	return o
}

// percentile sorts the samples and returns the least that p percent do not exceed.
func percentile(samples []time.Duration, p float64) time.Duration {
	slices.Sort(samples)
	return samples[int(math.Ceil(float64(len(samples))*p/100))-1]
}

func millis(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
