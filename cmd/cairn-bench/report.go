package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// A measure is one quantity that a workload yields.
type measure struct {
	Name string `json:"measure"`
	Unit string `json:"unit,omitempty"`
	// Better is empty for a quantity that has no ratio.
	Better string `json:"better,omitempty"`
}

const (
	higher = "higher"
	lower  = "lower"
)

var (
	rate   = measure{Name: "rate", Unit: "/s", Better: higher}
	p50    = measure{Name: "p50", Unit: "ms", Better: lower}
	p99    = measure{Name: "p99", Unit: "ms", Better: lower}
	failed = measure{Name: "failed"}
	lost   = measure{Name: "lost"}
)

// A row is one measure of one workload, by system.
type row struct {
	Workload string `json:"workload"`
	measure
	Values map[string]float64 `json:"values"`
	// Ratios say how many times better Cairn did than each peer.
	Ratios map[string]float64 `json:"ratios,omitempty"`
}

// A problem is a request that failed, a wrong answer or a lost save.
type problem struct {
	Workload string `json:"workload"`
	System   string `json:"system"`
	Detail   string `json:"detail"`
}

type report struct {
	Machine   string    `json:"machine"`
	Seed      string    `json:"seed"`
	SeedFiles int       `json:"seed_files"`
	SeedBytes int64     `json:"seed_bytes"`
	Seconds   float64   `json:"seconds_per_workload"`
	Systems   []string  `json:"systems"`
	Workloads []string  `json:"workloads"`
	Rows      []*row    `json:"rows"`
	Problems  []problem `json:"problems"`
	Notes     []string  `json:"notes"`
}

func newReport(o options, s *seed, machine string) *report {
	r := &report{
		Machine: machine, Seconds: o.duration.Seconds(), Systems: o.systems, Workloads: o.workloads,
		Seed: s.source, SeedFiles: s.count, SeedBytes: s.bytes,
		Rows: []*row{}, Problems: []problem{}, Notes: []string{},
	}
	if o.peers == "" {
		r.Notes = append(r.Notes, "Cairn was measured alone, because neither --peers nor CAIRN_PEERS names the script that runs the peers.")
	}
	return r
}

func (r *report) add(workload string, m measure, system string, value float64) {
	i := slices.IndexFunc(r.Rows, func(r *row) bool { return r.Workload == workload && r.measure == m })
	if i < 0 {
		i = len(r.Rows)
		r.Rows = append(r.Rows, &row{workload, m, map[string]float64{}, map[string]float64{}})
	}
	r.Rows[i].Values[system] = value
	r.Rows[i].compare()
	slices.SortStableFunc(r.Rows, func(a, b *row) int { return r.rank(a) - r.rank(b) })
}

// rank keeps a workload's rows together, with its rate first.
func (r *report) rank(of *row) int {
	rank := 2 * slices.Index(r.Workloads, of.Workload)
	if of.measure != rate {
		rank++
	}
	return rank
}

func (r *row) compare() {
	ours := r.Values[cairnName]
	for system, theirs := range r.Values {
		if system == cairnName || ours <= 0 || theirs <= 0 {
			continue
		}
		switch r.Better {
		case higher:
			r.Ratios[system] = ours / theirs
		case lower:
			r.Ratios[system] = theirs / ours
		}
	}
}

// verdict fails if Cairn had a problem. A peer's problems are results.
func (r *report) verdict() error {
	for _, p := range r.Problems {
		if p.System == cairnName {
			return fmt.Errorf("workload %s went wrong on Cairn: %s", p.Workload, p.Detail)
		}
	}
	return nil
}

func (r *report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
