package main

import (
	"context"
	"fmt"
	"slices"
)

// A workload is one kind of work that is measured on every system that fits it.
type workload struct {
	name, title string
	// run is nil for what is measured while a system starts.
	run   func(context.Context, *trial) error
	fits  func(system) bool
	model func(context.Context, *trial) error // the same work in the JGit model
	floor func(context.Context, *trial) error // the same work on the floor
}

// workloads run in this order: first those that expect the seed unchanged, and
// last those that give Cairn more nodes.
var workloads = []workload{
	{name: "ready", title: "First start"},
	{name: "index", title: "Index the seed"},
	{name: "memory", title: "Idle memory"},
	{name: "read-1", title: "Read a small file, 1 client", run: reads(1), floor: reads(1)},
	{name: "read-16", title: "Read a small file, 16 clients", run: reads(16), floor: reads(16)},
	{name: "dav-read", title: "Read a small file by WebDAV, 1 client", run: besideREST(reads(1)), fits: is[*cairn]},
	{name: "clone", title: "git clone", run: clones, fits: is[gitHost], floor: onBareGit(clones)},
	{name: "list", title: "List a folder", run: lists, floor: lists},
	{name: "search", title: "Search for a word", run: searches, fits: is[searcher], floor: searches},
	{name: "search-files", title: "Index and search many files", run: searchManyFiles, fits: is[*cairn]},
	{name: "doors", title: "Each feature through each door", run: doors, fits: is[*cairn]},
	{name: "tenants", title: "Many tenants", run: manyTenants, fits: is[*cairn]},
	{name: "idle", title: "An idle node with many repositories", run: idles, fits: is[*cairn]},
	{name: "soak", title: "Mixed load on 3 nodes, early and late", run: soaks, fits: is[*cairn]},
	{name: "directory-lookup", title: "Find a tenant of another cell", run: withCells(lookups), fits: is[*cairn]},
	{name: "directory-rebuild", title: "Rebuild the tenant directory", run: withCells(rebuilds), fits: is[*cairn]},
	{name: "search-repos", title: "Search many repositories at once", run: searchManyRepos, fits: is[*cairn]},
	{name: "scale-files", title: "Ten times the files", run: tenfold(1, func(s *shape, n int) { s.files = n }), fits: is[*cairn]},
	{name: "scale-commits", title: "Ten times the commits", run: tenfold(10, func(s *shape, n int) { s.commits = n }), fits: is[*cairn]},
	{name: "scale-entries", title: "Ten times the entries in a folder", run: tenfold(0.1, func(s *shape, n int) { s.files, s.flat = n, true }), fits: is[*cairn]},
	{name: "scale-locks", title: "Ten times the locks", run: tenfold(0.1, func(s *shape, n int) { s.locks = n }), fits: is[*cairn]},
	{name: "scale-branches", title: "Ten times the branches", run: tenfold(0.1, func(s *shape, n int) { s.branches = n }), fits: is[*cairn]},
	// This comes before the saves, whose upkeep would count as its bytes.
	{name: "lfs-change", title: "Disk added by a version in Git LFS", run: lfsChanges, fits: is[gitHost]},
	{name: "flood", title: "Read a small file while another tenant floods the node", run: floods, fits: is[*cairn]},
	{name: "lock", title: "Lock and unlock", run: locks, floor: floorLocks},
	{name: "history", title: "A file's history", run: histories, floor: readHistories},
	{name: "push", title: "git push of a one-line edit", run: pushes, fits: is[gitHost], floor: onBareGit(pushes)},
	{name: "merge", title: "Merge a change request of 100 files", run: merges, fits: is[reviewHost]},
	{name: "save-1", title: "Durable saves, 1 editor", run: saves(1, 1), model: jgitSaves(1), floor: floorSaves},
	{name: "save-16", title: "Durable saves, 16 editors", run: saves(16, 1), model: jgitSaves(16)},
	{name: "dav-save", title: "Durable saves by WebDAV, 1 editor", run: besideREST(saves(1, 1)), fits: is[*cairn]},
	{name: "quota-1", title: "Durable saves under a quota, 1 editor", run: besideQuota(saves(1, 1)), fits: is[*cairn]},
	{name: "quota-16", title: "Durable saves under a quota, 16 editors", run: besideQuota(saves(16, 1)), fits: is[*cairn]},
	{name: "save-indexing", title: "Durable saves beside indexing, 16 editors", run: savesBesideIndexing, fits: is[*cairn]},
	{name: "transfer", title: "Large file", run: transfers, floor: noting(floorFilesNote, transfers)},
	{name: "lfs", title: "Large file by Git LFS", run: lfsTransfers, fits: is[gitHost], floor: noting(floorFilesNote, lfsTransfers)},
	{name: "event", title: "Event on another node", run: events, fits: is[*cairn], floor: noting(floorEventsNote, floorEvents)},
	{name: "search-fresh", title: "From a save until it is found (Cairn on another node)", run: searchAfterSave, fits: is[searcher]},
	{name: "save-48", title: "Durable saves, 48 editors (Cairn on 3 nodes)", run: saves(48, 3)},
	{name: "ui", title: "The web UI in Chromium", run: workbench, fits: is[*cairn]},
	{name: "event-streams", title: "Many open streams on a node", run: manyStreams, fits: is[*cairn]},
	{name: "event-replay", title: "Replay a repository's events", run: replays, fits: is[*cairn], floor: noting(floorFilesNote, floorReplays)},
	{name: "event-stalled", title: "Event on another node, beside 20 stalled subscribers", run: eventsBesideStalled, fits: is[*cairn]},
}

func is[T any](s system) bool {
	_, ok := s.(T)
	return ok
}

func workloadNames() []string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// A trial is one workload on one system.
type trial struct {
	*bench
	workload, subject string
	system            system
}

func (b *bench) trial(workload, subject string) *trial {
	return &trial{bench: b, workload: workload, subject: subject}
}

func (t *trial) record(m measure, value float64) {
	if t.chosen(t.workload) {
		t.report.add(t.workload, m, t.subject, value)
	}
}

// aside runs a workload on a system, and returns its figures in place of reporting them. Problems are reported.
func (t *trial) aside(ctx context.Context, s system, run func(context.Context, *trial) error) (map[measure]float64, error) {
	reported := t.report.Rows
	t.report.Rows = nil
	defer func() { t.report.Rows = reported }()
	part := *t
	part.system = s
	err := run(ctx, &part)
	figures := map[measure]float64{}
	for _, row := range t.report.Rows {
		figures[row.measure] = row.Values[t.subject]
	}
	return figures, err
}

func (t *trial) problem(err error) {
	t.report.Problems = append(t.report.Problems, problem{t.workload, t.subject, err.Error()})
}

func (t *trial) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.report.Notes, note) {
		t.report.Notes = append(t.report.Notes, note)
	}
}
