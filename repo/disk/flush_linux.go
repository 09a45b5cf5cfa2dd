package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// beginFlush starts to write part of a file out, and does not wait. The real flush still reports any failure.
func beginFlush(f *os.File, from, length int64) {
	_ = unix.SyncFileRange(int(f.Fd()), from, length, unix.SYNC_FILE_RANGE_WRITE)
}
