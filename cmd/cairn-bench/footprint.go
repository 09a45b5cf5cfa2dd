package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/prometheus/procfs"
)

// watchMemory returns a function that gives the most resident bytes that a process has had since this call.
func watchMemory(pid int) (peak func() (uint64, error)) {
	reset := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0) // see proc(5)
	return func() (uint64, error) {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, err
		}
		status, err := process.NewStatus()
		return status.VmHWM, errors.Join(reset, err)
	}
}

// rest lets go what indexing and earlier workloads have left in memory.
func (t *trial) rest(ctx context.Context) error { return sleep(ctx, 5*t.duration) }

func (t *trial) recordPeak(name string, peak func() (uint64, error)) {
	if resident, err := peak(); err != nil {
		t.note("Memory was not measured: %v.", err)
	} else {
		t.record(measure{Name: name, Unit: "MB", Better: lower}, float64(resident)/1e6)
	}
}

// diskUse returns the bytes of disk that each file and folder under dir takes. Hard links count once.
func diskUse(dir string) map[string]int64 {
	use, counted := map[string]int64{}, map[uint64]bool{}
	_ = filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return nil // it has just gone
		}
		if stat := info.Sys().(*syscall.Stat_t); !counted[stat.Ino] {
			use[name], counted[stat.Ino] = stat.Blocks*512, true
		}
		return nil
	})
	return use
}
