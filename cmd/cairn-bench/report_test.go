package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestReportComparesInTheRightDirection(t *testing.T) {
	o := options{peers: "peer", systems: []string{cairnName, svnName}, workloads: workloadNames(), duration: time.Second}
	r := newReport(o, &seed{source: "here", count: 2, bytes: 1_500_000}, "any")
	r.add("save-1", p50, cairnName, 8)
	r.add("save-1", rate, cairnName, 1234.5)
	r.add("save-1", lost, cairnName, 0)
	r.add("save-1", p50, svnName, 2)
	r.add("save-1", rate, svnName, 100)
	r.add("save-1", lost, svnName, 1)
	r.add("search", p99, cairnName, 0.04321)
	r.Problems = append(r.Problems, problem{"save-1", svnName, "one was\nlost"})

	var text strings.Builder
	require.NoError(t, r.writeMarkdown(&text))
	require.Equal(t, `Machine: any. Seed: here, 2 files, 1.50 MB. Each workload ran for 1 s.

| Workload                | Measure   |  Cairn |  Subversion |
| ----------------------- | --------- | -----: | ----------: |
| Search for a word       | p99 (ms)  | 0.0432 |             |
| Durable saves, 1 editor | rate (/s) |   1234 | 100 (12.3x) |
|                         | p50 (ms)  |      8 |  2 (0.250x) |
|                         | lost      |      0 |           1 |

- In brackets: how many times better Cairn did. Below 1x, the peer did better.
- Subversion, save-1: `+"`one was lost`\n", text.String())
	require.NoError(t, r.verdict(), "a peer's problem is a result")
}

func TestPercentile(t *testing.T) {
	var samples []time.Duration
	for i := range time.Duration(200) {
		samples = append(samples, 200-i)
	}
	require.EqualValues(t, 100, percentile(samples, 50))
	require.EqualValues(t, 198, percentile(samples, 99))
	require.EqualValues(t, 7, percentile([]time.Duration{7}, 99))
}

func TestOptions(t *testing.T) {
	t.Setenv("CAIRN_PEERS", "")
	for args, want := range map[string]string{
		"--systems=svn":      "CAIRN_PEERS",
		"--systems=cvs":      `no system "cvs"`,
		"--workloads=save-2": `no workload "save-2"`,
		"--duration=0s":      "above zero",
		"save-1":             "unexpected argument",
	} {
		_, err := parseOptions([]string{args}, io.Discard)
		require.ErrorContains(t, err, want)
	}

	t.Setenv("CAIRN_PEERS", "peer")
	o, err := parseOptions([]string{"--workloads=save-1,read-1"}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, systemNames, o.systems)
	require.Equal(t, []string{"read-1", "save-1"}, o.workloads)
}
