//go:build unix

package index

import "golang.org/x/sys/unix"

// releasePages hands a mapped file's pages back to the system's cache, from
// which they return when they are next read.
func releasePages(mapped []byte) {
	_ = unix.Madvise(mapped, unix.MADV_DONTNEED) // Only advice.
}
