package index

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
)

const (
	// Segments of up to this many bytes count as equally small.
	smallestSegment = 256 << 10
	// Every search and batch looks into each segment, so no more than this many wait for a merge.
	maxUnmerged = 64
	mergePoll   = 50 * time.Millisecond
)

// mergePolicy keeps the cost of merging level under steady saves. By default all segments
// below 2,000 documents count as equal, and the one with the most deleted documents is merged
// first, so the versions that saves replace have ever larger segments rewritten again and again.
var mergePolicy = map[string]any{"FloorSegmentFileSize": smallestSegment, "FloorSegmentSize": 8, "ReclaimDeletesWeight": 0.5}

func (s *store) stats() *scorch.Stats { return s.engine.Stats().(*scorch.Stats) }

// mergeCanWait leaves the processor to the files that cannot be found yet.
func (s *store) mergeCanWait() bool {
	return s.bulkJobs.Load() > 0 && atomic.LoadUint64(&s.stats().TotFileSegmentsAtRoot) < maxUnmerged
}

// merging reports whether bleve is at work in the background.
func (s *store) merging() bool {
	stats := s.stats()
	return atomic.LoadUint64(&stats.TotFileMergeZapBeg) != atomic.LoadUint64(&stats.TotFileMergeZapEnd)
}

// compact begins to rewrite the store if most of it is deleted documents. Bleve
// drops those only when it has too many segments, which for large ones may be never.
func (s *store) compact() {
	var all, dead int64
	_ = s.read(func(view *scorch.IndexSnapshot) error { // The store keeps its own failures.
		// Bleve does not rewrite a segment that is alone.
		if segments := view.Segments(); len(segments) > 1 {
			for _, segment := range segments {
				size := segment.FileSize()
				all, dead = all+size, dead+size-size*segment.LiveSize()/max(segment.FullSize(), 1)
			}
		}
		return nil
	})
	if dead < max(all/2, smallestSegment) || s.compacting.Swap(true) {
		return
	}
	// Nothing may wait for this: in a damaged store, only closing ends it.
	go func() {
		defer s.compacting.Store(false)
		_ = s.engine.ForceMerge(context.Background(), nil) // Failures come through the callback.
	}()
}
