package journal

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// Verify reads every file, and fails unless they hold each event from the first
// on and lead to a state. It returns the number of events. Saves and upkeep may go on.
func (j Journal) Verify() (events uint64, err error) {
	// What upkeep has just removed looks like a gap, so a gap must persist to count.
	err = again(func() error {
		c, err := j.list()
		if err != nil {
			return err
		}
		var checkpointed uint64
		if checkpointed, events, err = j.verifySegments(c); err != nil {
			return err
		}
		return j.verifyArchives(c.archives, checkpointed, events)
	})
	return events, err
}

// verifySegments returns the last event that the checkpoint covers, and the last of all.
func (j Journal) verifySegments(c contents) (checkpointed, last uint64, err error) {
	var base uint64
	s := NewState()
	if len(c.checkpoints) > 0 {
		base = slices.Max(c.checkpoints)
		r, err := readRecord(j.checkpointPath(base))
		if err != nil {
			return 0, 0, err
		}
		s.apply(r)
	}
	checkpointed = s.Sequence
	for n, end := max(base, 1), slices.Max(append([]uint64{base, 1}, c.segments...)); n <= end; n++ {
		r, err := readRecord(j.SegmentPath(n))
		if err != nil {
			return 0, 0, err
		}
		if n == base { // the checkpoint has its outcome, and an archive its events
			r.Events = nil
		}
		if !numbered(r.Events, s.Sequence+1, r.Sequence) {
			return 0, 0, fmt.Errorf("%w: segment %d does not carry on from event %d", object.ErrDamaged, n, s.Sequence)
		}
		s.apply(r)
	}
	if s.Identity.ID == "" {
		return 0, 0, fmt.Errorf("%w: the journal does not name its repository", object.ErrDamaged)
	}
	for _, n := range c.segments[:countBelow(c.segments, base)] {
		if _, err := readRecord(j.SegmentPath(n)); err != nil && !disk.Gone(err) {
			return 0, 0, err
		}
	}
	return checkpointed, s.Sequence, nil
}

func countBelow(sorted []uint64, limit uint64) int {
	n, _ := slices.BinarySearch(sorted, limit)
	return n
}

// verifyArchives goes from the newest, which upkeep may soon replace, to the oldest.
func (j Journal) verifyArchives(archives []archive, needed, last uint64) error {
	for _, a := range slices.Backward(archives) {
		if a.last < needed {
			break
		}
		name := filepath.Base(j.archivePath(a))
		if a.last > last {
			return fmt.Errorf("%s is ahead of the last segment: %w", name, fs.ErrNotExist)
		}
		events, err := j.readArchive(a, a.first-1)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !numbered(events, a.first, a.last) {
			return fmt.Errorf("%w: the events in %s are out of order", object.ErrDamaged, name)
		}
		needed = min(needed, a.first-1)
	}
	if needed > 0 {
		return fmt.Errorf("no archive has event %d: %w", needed, fs.ErrNotExist)
	}
	return nil
}

// numbered reports whether the events are exactly those from first to last.
func numbered(events []Event, first, last uint64) bool {
	for _, e := range events {
		if e.Sequence != first {
			return false
		}
		first++
	}
	return first == last+1
}
