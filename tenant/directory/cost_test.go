package directory

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func medianMicros(do func()) float64 {
	times := make([]time.Duration, 501)
	for i := range times {
		began := time.Now()
		do()
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e6
}

// BenchmarkCosts gives the figures from which the manual works out a hundred cells.
func BenchmarkCosts(b *testing.B) {
	const entries = 10_000
	broker := newBroker(b, true)
	eu := broker.cell("eu")
	for i := range entries {
		eu.things[fmt.Sprint("tenant-", i)] = fmt.Appendf(nil, `{"id":"%016d","state":"active"}`, i)
	}
	writer, _ := eu.start()
	settle(b, writer)
	before := heap()
	reader, _ := broker.cell("us").start()
	settle(b, writer, reader)
	memory := heap() - before
	for b.Loop() {
		require.NoError(b, broker.js.DeleteKeyValue(b.Context(), BucketName))
		settle(b, writer, reader)
	}
	stream, err := broker.js.Stream(b.Context(), "KV_"+BucketName)
	require.NoError(b, err)
	b.ReportMetric(memory/entries, "node-B/entry")
	b.ReportMetric(float64(stream.CachedInfo().State.Bytes)/entries, "stored-B/entry")
	b.ReportMetric(medianMicros(func() { Known[thing](reader, "thing", "tenant-7") }), "known-µs")
	b.ReportMetric(medianMicros(func() { look(reader, "nobody") }), "unknown-µs")
}
