package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const sampleEvery = 2 * time.Second

// vitals are what a node's metrics say of it at one moment.
type vitals struct{ residentMB, heapMB, descriptors, goroutines, lagMillis float64 }

// gauges reads a node's metrics, and returns them by name.
func gauges(c *client) (func(name string) float64, error) {
	body, err := c.do(http.MethodGet, "/metrics", nil)
	page := string(body)
	return func(name string) (value float64) {
		_, rest, _ := strings.Cut(page, "\n"+name+" ")
		_, _ = fmt.Sscan(rest, &value) // what this system does not report is zero
		return value
	}, err
}

// sampleVitals reads a node's metrics at once, and then now and again until ctx ends.
func sampleVitals(ctx context.Context, url string) (samples []vitals, err error) {
	c := newClient(url)
	defer c.close()
	for again := true; again; again = repo.Sleep(ctx, sampleEvery) {
		gauge, err := gauges(c)
		if err != nil {
			return samples, err
		}
		samples = append(samples, vitals{
			residentMB: math.Round(gauge("process_resident_memory_bytes") / 1e6), heapMB: math.Round(gauge("go_memstats_heap_alloc_bytes") / 1e6),
			descriptors: gauge("process_open_fds"), goroutines: gauge("go_goroutines"), lagMillis: math.Round(1000 * gauge("cairn_index_lag_seconds")),
		})
	}
	return samples, nil
}

// summarize gives the worst lag, and the medians of the rest.
func summarize(samples []vitals) vitals {
	if len(samples) == 0 {
		return vitals{}
	}
	at := func(rank int, of func(vitals) float64) float64 {
		var values []float64
		for _, v := range samples {
			values = append(values, of(v))
		}
		slices.Sort(values)
		return values[rank]
	}
	middle := len(samples) / 2
	return vitals{
		residentMB:  at(middle, func(v vitals) float64 { return v.residentMB }),
		heapMB:      at(middle, func(v vitals) float64 { return v.heapMB }),
		descriptors: at(middle, func(v vitals) float64 { return v.descriptors }),
		goroutines:  at(middle, func(v vitals) float64 { return v.goroutines }),
		lagMillis:   at(len(samples)-1, func(v vitals) float64 { return v.lagMillis }),
	}
}
