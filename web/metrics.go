package web

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/cairnrepo/cairn/repo"
)

// Metrics are a node's figures for Prometheus. No label names a tenant, repository or user.
type Metrics struct {
	registry                             *prometheus.Registry
	lockWait, batchSize, flush, eventLag prometheus.Histogram
	requests                             *prometheus.HistogramVec
	streams, lastEventLag                atomic.Int64
}

// NewMetrics returns metrics that are all zero.
func NewMetrics() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, seconds := promauto.With(m.registry), prometheus.ExponentialBuckets(0.00025, 4, 9)
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	m.lockWait = histogram("cairn_lock_wait_seconds", "Time that a batch waited for its repository's file lock.", seconds)
	m.batchSize = histogram("cairn_batch_size", "Changes in one batch.", prometheus.ExponentialBuckets(1, 2, 10))
	m.flush = histogram("cairn_flush_seconds", "Time to write, flush and publish a batch.", seconds)
	m.eventLag = histogram("cairn_event_lag_seconds", "Time from a change to its event on a live stream of this node.", seconds)
	m.requests = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "cairn_request_seconds", Help: "Time to answer a request.", Buckets: seconds,
	}, []string{"method", "route", "status"})
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_event_streams", Help: "Open event streams."}, func() float64 { return float64(m.streams.Load()) })
	return m
}

// Batch records what a batch of changes cost.
func (m *Metrics) Batch(b repo.BatchStats) {
	m.lockWait.Observe(b.LockWait.Seconds())
	m.batchSize.Observe(float64(b.Changes))
	m.flush.Observe(b.Flush.Seconds())
}

func (m *Metrics) event(lag time.Duration) {
	m.eventLag.Observe(lag.Seconds())
	m.lastEventLag.Store(int64(max(lag, 0)))
}

func (m *Metrics) request(method, route string, status int, took time.Duration) {
	if status == http.StatusMethodNotAllowed || route == "" { // callers choose these methods
		method, route = "", ""
	}
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
}

func (s *Server) addGauges() {
	add := promauto.With(s.Metrics.registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_index_lag_seconds", Help: "Age of the oldest indexing work that is not done."},
		func() float64 { return s.Index.Lag().Seconds() })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_histories_behind", Help: "Repositories whose history is being indexed, or waits to be."},
		func() float64 { return float64(s.Dir.HistoriesBehind()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_nats_connected", Help: "1 while this node is connected to NATS."},
		func() float64 { return map[bool]float64{true: 1}[s.Cluster.Connected()] })
}

// metrics answers an operator, or anyone on this machine who came through no proxy.
func metrics(r *request) error {
	if header := r.Request().Header; !isLoopback(r.RealIP()) || header.Get("X-Forwarded-For")+header.Get("Forwarded") != "" {
		if err := r.admit(user); err != nil {
			return err
		}
		if err := r.caller.MustOperate(); err != nil {
			return err
		}
	}
	promhttp.HandlerFor(r.Metrics.registry, promhttp.HandlerOpts{}).ServeHTTP(r.Response(), r.Request())
	return nil
}
