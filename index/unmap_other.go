//go:build !unix

package index

// releasePages leaves it to the system to trim a mapped file's pages.
func releasePages([]byte) {}
