package index

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2/index/scorch"
)

// bigWorkBytes is how much text must have been read for memory to be worth returning.
const bigWorkBytes = 4 << 20

// A memoryKeeper returns memory to the system once big work is over. An idle
// Go program would take minutes to.
type memoryKeeper struct {
	bytesRead int64
}

func (m *memoryKeeper) tick(s *store, bytesRead int64) {
	m.bytesRead += bytesRead
	if m.bytesRead < bigWorkBytes || bytesRead >= bigWorkBytes/4 || s.merging() {
		return
	}
	m.bytesRead = 0
	s.releaseSegments()
	runtime.GC() // Bleve's pooled buffers outlive one collection.
	debug.FreeOSMemory()
}

// merging reports whether bleve is at work in the background.
func (s *store) merging() bool {
	stats := s.engine.Stats().(*scorch.Stats)
	return atomic.LoadUint64(&stats.TotFileMergeZapBeg) != atomic.LoadUint64(&stats.TotFileMergeZapEnd)
}

func (s *store) releaseSegments() {
	_ = s.read(func(view *scorch.IndexSnapshot) error { // The store keeps its own failures.
		for _, segment := range view.Segments() {
			// Only a segment that is a mapped file has this method.
			if file, ok := segment.Segment().(interface{ Data() []byte }); ok {
				releasePages(file.Data())
			}
		}
		return nil
	})
}
