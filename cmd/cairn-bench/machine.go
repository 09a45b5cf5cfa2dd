package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/cairnrepo/cairn/repo"
)

const (
	// The servers are at rest when they use at most restCPU within restWindow.
	restWindow, restCPU = 250 * time.Millisecond, 15 * time.Millisecond
	settleTimeout       = 45 * time.Second
)

// usage is what some processes and all their descendants take.
type usage struct {
	cpu      time.Duration
	resident int
}

func usageOf(pids []int) (usage, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return usage{}, err
	}
	var next []procfs.ProcStat
	children := map[int][]procfs.ProcStat{}
	for _, process := range all {
		stat, err := process.Stat()
		if err != nil {
			continue // it has just ended
		}
		children[stat.PPID] = append(children[stat.PPID], stat)
		if slices.Contains(pids, stat.PID) {
			next = append(next, stat)
		}
	}
	var total usage
	for ; len(next) > 0; next = append(next[1:], children[next[0].PID]...) {
		stat := next[0]
		// Children that have ended still count, in their parent.
		stat.UTime += uint(stat.CUTime)
		stat.STime += uint(stat.CSTime)
		total.cpu += time.Duration(stat.CPUTime() * float64(time.Second))
		total.resident += stat.ResidentMemory()
	}
	return total, nil
}

// settle waits until no server is busy, so that the indexing and upkeep that one
// trial has caused are not charged to the next.
func (t *trial) settle(ctx context.Context) {
	var pids []int
	for _, s := range t.running {
		pids = append(pids, s.pids()...)
	}
	if len(pids) == 0 {
		return
	}
	before, err := usageOf(pids)
	if err != nil {
		t.note("Background work cannot be watched here, so it was given a fixed time to end: %v.", err)
		repo.Sleep(ctx, t.duration) // the caller notices a cancelled run
		return
	}
	for began := time.Now(); repo.Sleep(ctx, restWindow); {
		now, err := usageOf(pids)
		if err != nil || (now.cpu-before.cpu).Abs() <= restCPU {
			return
		}
		if before = now; time.Since(began) > settleTimeout {
			t.note("A server was still busy after %s, around %s on %s.", settleTimeout, t.workload, systemTitles[t.subject])
			return
		}
	}
}

var modelPattern = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)

// describeMachine names the processors, and the file system that dir is on.
func describeMachine(dir string) string {
	text := fmt.Sprintf("%s/%s, %d processors", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	// Without /proc, the description is just shorter.
	processors, _ := os.ReadFile("/proc/cpuinfo")
	mounts, _ := procfs.GetMounts()
	if model := modelPattern.FindSubmatch(processors); model != nil {
		text += " (" + string(model[1]) + ")"
	}
	var best *procfs.MountInfo
	for _, mount := range mounts {
		if strings.HasPrefix(dir, strings.TrimSuffix(mount.MountPoint, "/")+"/") &&
			(best == nil || len(mount.MountPoint) >= len(best.MountPoint)) {
			best = mount
		}
	}
	if best != nil {
		text += ", " + best.FSType
		if best.FSType == "tmpfs" {
			text += " (where flushes cost nothing: use --dir)"
		}
	}
	return text
}
