package index

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"golang.org/x/sys/unix"
)

// bigWorkBytes is how much text must have been read for memory to be worth returning.
const bigWorkBytes = 4 << 20

// A memoryKeeper returns mapped pages to the system during big work, and the
// heap once it is over, which an idle Go program would take minutes to do.
type memoryKeeper struct {
	bytesRead int64
}

func (m *memoryKeeper) tick(s *store, bytesRead int64) {
	if m.bytesRead += bytesRead; s.compacting.Load() {
		m.bytesRead += bigWorkBytes
	}
	if m.bytesRead < bigWorkBytes {
		return
	}
	s.releaseSegments()
	if bytesRead >= bigWorkBytes/4 || s.merging() {
		return
	}
	m.bytesRead = 0
	runtime.GC() // Bleve's pooled buffers outlive one collection.
	debug.FreeOSMemory()
}

// hugeJob is the number of files from which a job's own lists make the heap large.
const hugeJob = 30_000

var thrift struct {
	sync.Mutex
	users, usual int
}

// saveMemory halves the room that the collector leaves for garbage, until end is called.
func saveMemory() (end func()) {
	thrift.Lock()
	defer thrift.Unlock()
	if thrift.users++; thrift.users == 1 {
		thrift.usual = debug.SetGCPercent(-1)
		debug.SetGCPercent(thrift.usual >> 1) // Off, which is -1, stays so.
	}
	return func() {
		thrift.Lock()
		defer thrift.Unlock()
		if thrift.users--; thrift.users == 0 {
			debug.SetGCPercent(thrift.usual)
		}
	}
}

// releaseSegments hands mapped pages back to the system's cache, from which
// they return when they are next read.
func (s *store) releaseSegments() {
	_ = s.read(func(view *scorch.IndexSnapshot) error { // The store keeps its own failures.
		for _, segment := range view.Segments() {
			// Only a segment that is a mapped file has this method.
			if file, ok := segment.Segment().(interface{ Data() []byte }); ok {
				_ = unix.Madvise(file.Data(), unix.MADV_DONTNEED) // Only advice.
			}
		}
		return nil
	})
}
