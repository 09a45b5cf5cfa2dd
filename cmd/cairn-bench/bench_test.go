package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

func TestMain(m *testing.M) {
	serveIfFloor()
	defer nodeproc.RemoveBuilds()
	m.Run()
}

func (r *report) value(t *testing.T, workload string, m measure) float64 {
	t.Helper()
	for _, row := range r.Rows {
		if row.Workload == workload && row.Name == m.Name {
			return row.Values[cairnName]
		}
	}
	require.FailNow(t, "a figure is missing", "%s: %s", workload, m.Name)
	return 0
}

func TestEveryWorkloadRunsOnCairnAlone(t *testing.T) {
	t.Setenv("CAIRN_PEERS", "")
	dir := t.TempDir()
	var stdout bytes.Buffer
	args := []string{"--json", "--seed", tinyTree(t), "--dir", dir, "--duration=50ms", "--large-mib=1", "--scale=40", "--index-files=150", "--index-repos=5", "--tenants=4", "--idle-repos=3", "--soak=300ms", "--lfs-mib=2", "--change-mib=2", "--streams=20", "--replay-events=600"}
	require.NoError(t, run(t.Context(), args, &stdout, t.Output()))

	var r report
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &r))
	require.Empty(t, r.Problems)
	require.Contains(t, r.Notes[0], "measured alone")
	measured := map[string]bool{"memory": runtime.GOOS != "linux"} // it needs /proc
	for _, row := range r.Rows {
		measured[row.Workload] = true
	}
	for _, name := range workloadNames() {
		require.True(t, measured[name], name)
	}
	var floored []string
	for _, row := range r.Rows {
		if row.Values[floorName] > 0 && !slices.Contains(floored, row.Workload) {
			floored = append(floored, row.Workload)
		}
	}
	require.ElementsMatch(t, []string{"read-1", "read-16", "list", "lock", "history", "save-1", "clone", "search", "doors", "push", "transfer", "lfs", "event", "event-replay"}, floored)
	var shares float64
	for i := range 3 {
		shares += r.value(t, "save-48", measure{Name: "share of node " + nodeName(i)})
	}
	require.InDelta(t, 100, shares, 0.01)

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

// faulty is a real Cairn whose answers a test can falsify.
type faulty struct {
	system
	saveResult error
	saves      int
}

// save stores nothing.
func (f *faulty) save(*client, string, []byte, []byte) error {
	f.saves++
	return f.saveResult
}

// read drops the last byte.
func (f *faulty) read(c *client, path string) ([]byte, error) {
	content, err := f.system.read(c, path)
	return bytes.TrimSuffix(content, []byte("\n")), err
}

func TestWrongAnswersAreNoticed(t *testing.T) {
	o := options{systems: []string{cairnName}, seed: tinyTree(t), dir: t.TempDir(), duration: 10 * time.Millisecond}
	b, err := newBench(t.Context(), o, log.New(io.Discard, "", 0))
	require.NoError(t, err)
	defer b.close()
	require.NoError(t, b.start(t.Context()))
	honest := b.running[0]
	measure := func(t *testing.T, workload string, s *faulty) *report {
		s.system = honest
		b.running[0], b.workloads = s, []string{workload}
		b.report = newReport(b.options, b.seed, "")
		require.NoError(t, b.measure(t.Context()))
		require.Zero(t, b.report.value(t, workload, rate))
		return b.report
	}

	t.Run("lost saves", func(t *testing.T) {
		liar := &faulty{}
		r := measure(t, "save-1", liar)
		require.EqualValues(t, liar.saves, r.value(t, "save-1", lost))
		require.Zero(t, r.value(t, "save-1", failed))
		require.ErrorContains(t, r.verdict(), "not in history")
	})
	t.Run("failed saves", func(t *testing.T) {
		r := measure(t, "save-1", &faulty{saveResult: errors.New("disk full")})
		require.Positive(t, r.value(t, "save-1", failed))
		require.Zero(t, r.value(t, "save-1", lost))
		require.ErrorContains(t, r.verdict(), "disk full")
	})
	t.Run("wrong content", func(t *testing.T) {
		require.ErrorContains(t, measure(t, "read-1", &faulty{}).verdict(), "other content")
	})
}
