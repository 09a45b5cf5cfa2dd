package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/prometheus/procfs"

	"github.com/cairnrepo/cairn/repo"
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
func (t *trial) rest(ctx context.Context) error {
	repo.Sleep(ctx, 5*t.duration)
	return ctx.Err()
}

func (t *trial) recordPeak(name string, peak func() (uint64, error)) {
	if resident, err := peak(); err != nil {
		t.note("Memory was not measured: %v.", err)
	} else {
		t.record(measure{Name: name, Unit: "MB", Better: lower}, float64(resident)/1e6)
	}
}

// removeTree is os.RemoveAll with many folders at a time. Where the disk is told of each block that is freed, that is many times quicker.
func removeTree(dir string) error {
	places := make(chan struct{}, 64)
	var remove func(dir string)
	remove = func(dir string) {
		var folders sync.WaitGroup
		entries, _ := os.ReadDir(dir) // what is left shows below
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if !entry.IsDir() {
				_ = os.Remove(path)
				continue
			}
			select {
			case places <- struct{}{}:
				folders.Go(func() { remove(path); <-places })
			default:
				remove(path)
			}
		}
		folders.Wait()
		_ = os.Remove(dir)
	}
	remove(dir)
	return os.RemoveAll(dir)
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
