package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// flushDisk flushes all that has been written to a file's disk. For many files, that is far quicker than flushing each.
func flushDisk(f *os.File) error { return unix.Syncfs(int(f.Fd())) }
