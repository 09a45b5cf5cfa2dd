package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// A read starts again when upkeep removes a file under it, this many times at most.
const maxAttempts = 8

// ErrGone means that the journal is no longer where it was: its repository was moved or replaced.
var ErrGone = errors.New("the journal is gone")

// Journal is the path of a journal's folder.
type Journal string

// Epoch names this run of sequence numbers.
func (j Journal) Epoch() string { return filepath.Base(string(j)) }

// SegmentPath is where the segment with a number is, or will be.
func (j Journal) SegmentPath(n uint64) string { return string(j) + "/" + strconv.FormatUint(n, 10) }

func (j Journal) checkpointPath(n uint64) string { return fmt.Sprintf("%s/checkpoint-%d", j, n) }

func readRecord(path string) (*Record, error) {
	data, err := disk.Read(path)
	if err != nil {
		return nil, err
	}
	r, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: journal file %s: %w", object.ErrDamaged, filepath.Base(path), err)
	}
	return r, nil
}

// contents is a listing of the folder, each part in rising order.
type contents struct {
	segments, checkpoints []uint64
	archives              []archive
}

func (j Journal) list() (c contents, err error) {
	entries, err := disk.List(string(j))
	for _, entry := range entries {
		var a archive
		number, isCheckpoint := strings.CutPrefix(entry.Name(), "checkpoint-")
		if n, err := strconv.ParseUint(number, 10, 64); err == nil && isCheckpoint {
			c.checkpoints = append(c.checkpoints, n)
		} else if err == nil {
			c.segments = append(c.segments, n)
		} else if _, err := fmt.Sscanf(entry.Name(), archiveName, &a.first, &a.last); err == nil {
			c.archives = append(c.archives, a)
		}
	}
	slices.Sort(c.segments)
	slices.Sort(c.checkpoints)
	slices.SortFunc(c.archives, compareArchives)
	return c, gone(err)
}

func gone(err error) error {
	if disk.Gone(err) {
		return ErrGone
	}
	return err
}

// again repeats read while it fails for a file that has gone.
func again(read func() error) (err error) {
	for range maxAttempts {
		if err = read(); !disk.Gone(err) {
			return err
		}
	}
	return fmt.Errorf("%w: the journal has a gap: %v", object.ErrDamaged, err) //nolint:errorlint // it must not pass for a missing repository
}

// Load reads the present state from the newest checkpoint on.
func (j Journal) Load() (s *State, err error) {
	err = again(func() error {
		c, err := j.list()
		if err != nil {
			return err
		}
		if s = NewState(); len(c.checkpoints) > 0 {
			s.Segment = slices.Max(c.checkpoints)
			r, err := readRecord(j.checkpointPath(s.Segment))
			if err != nil {
				return err
			}
			s.apply(r)
		}
		s, err = j.follow(s, c, func(*Record) {})
		if err == nil && len(c.segments) > 0 && s.Segment < slices.Max(c.segments) {
			return fs.ErrNotExist
		}
		return err
	})
	return s, err
}

// Advance returns the present state, which is s itself if nothing has changed.
// It passes on each record that it reads; a reader that is far behind skips some.
func (j Journal) Advance(s *State, each func(*Record)) (*State, error) {
	var c contents
	var err error
	if disk.Remote.Load() {
		c, err = j.list()
	} else {
		err = gone(disk.Revalidate(string(j)))
	}
	if err != nil {
		return nil, err
	}
	next, err := j.follow(s, c, each)
	if disk.Gone(err) {
		return j.Load()
	}
	return next, err
}

// follow reads on from a state. On NFS it opens only segments that the listing has reached.
func (j Journal) follow(from *State, listed contents, each func(*Record)) (*State, error) {
	s, remote := from, disk.Remote.Load()
	if remote && (len(listed.segments) == 0 || slices.Max(listed.segments) < s.Segment) {
		return nil, fs.ErrNotExist
	}
	for {
		if remote && s.Segment == slices.Max(listed.segments) {
			return s, nil
		}
		r, err := readRecord(j.SegmentPath(s.Segment + 1))
		if errors.Is(err, fs.ErrNotExist) && !remote {
			break
		}
		if err != nil {
			return nil, err
		}
		if s == from {
			s = from.Fork()
		}
		s.Segment++
		s.apply(r)
		each(r)
	}
	// The next segment may be missing because upkeep has removed it. Upkeep goes
	// in rising order, so the last one that was read would then be gone too.
	return s, disk.Exists(j.SegmentPath(s.Segment))
}

// Events returns some of the events that follow a sequence number, oldest
// first: at least one, if the journal has got further than that.
func (j Journal) Events(after uint64) (events []Event, err error) {
	err = again(func() error {
		c, err := j.list()
		if err != nil {
			return err
		}
		for _, a := range c.archives {
			if a.first <= after+1 && after < a.last {
				events, err = j.readArchive(a, after)
				return err
			}
		}
		events, err = j.segmentEvents(c.segments, after, eventPage)
		return err
	})
	return events, err
}

const (
	eventPage = 4096
	// PageBytes is about the most data that a page of events, or an archive, holds. Only published messages come near it.
	PageBytes = 4 << 20
)

// lastSequence reads no more of a segment than its first field. The events that it leads to are checked in full.
func (j Journal) lastSequence(n uint64) (last uint64, err error) {
	f, err := disk.Open(j.SegmentPath(n))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if _, err := fmt.Fscanf(bufio.NewReaderSize(f, 64), `{"sequence":%d`, &last); err == nil {
		return last, nil
	}
	r, err := readRecord(j.SegmentPath(n)) // it says what is wrong
	if err != nil {
		return 0, err
	}
	return r.Sequence, nil
}

// segmentEvents reads the events after a sequence number until it has at least enough.
func (j Journal) segmentEvents(segments []uint64, after uint64, enough int) (events []Event, err error) {
	first, _ := slices.BinarySearchFunc(segments, after, func(n, after uint64) int {
		last, readErr := j.lastSequence(n)
		if readErr != nil {
			err = readErr
		} else if last <= after {
			return -1
		}
		return 1
	})
	if err != nil {
		return nil, err
	}
	weight := 0
	for _, n := range segments[first:] {
		r, err := readRecord(j.SegmentPath(n))
		if err != nil {
			return nil, err
		}
		for _, e := range r.Events {
			if next := after + uint64(len(events)) + 1; e.Sequence == next {
				events, weight = append(events, e), weight+len(e.Data)
			} else if e.Sequence > next {
				return nil, fs.ErrNotExist // archived since the listing
			}
		}
		if len(events) >= enough || weight >= PageBytes {
			break
		}
	}
	return events, nil
}
