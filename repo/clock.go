package repo

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

// clock follows the file server's time. Between readings it runs on this
// machine's monotonic clock, so setting the local time does not move it.
type clock struct{ last atomic.Pointer[reading] }

type reading struct{ server, local time.Time }

func localTime() time.Time { return time.Now().Add(disk.Skew()) }

// set takes a reading from the time that the server gives a new file.
func (c *clock) set(dir string) error {
	path := filepath.Join(dir, disk.UniqueName())
	began := localTime()
	f, err := disk.Create(path)
	if err != nil {
		return err
	}
	local := localTime()
	info, err := os.Lstat(path)
	if err = errors.Join(err, f.Close(), disk.Remove(path)); err != nil {
		return err
	}
	if c.last.Load() == nil || local.Sub(began) < time.Second { // a slow answer is a poor reading
		c.last.Store(&reading{info.ModTime(), local})
	}
	return nil
}

func (c *clock) now() time.Time {
	last := c.last.Load()
	return last.server.Add(localTime().Sub(last.local)).UTC().Truncate(time.Millisecond)
}
