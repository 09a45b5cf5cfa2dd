package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/klauspost/compress/gzip"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	archiveName   = "events-%d-%d.gz"
	archiveEvents = 8192 // the most in one archive, which a reader holds at once
	// Readers that are only a little behind find the segments that they need.
	keptSegments = 64
)

// archive is a file of the events first to last, a line of JSON each, in gzip.
type archive struct{ first, last uint64 }

func compareArchives(a, b archive) int { return cmp.Compare(a.last, b.last) }

func (j Journal) archivePath(a archive) string {
	return filepath.Join(string(j), fmt.Sprintf(archiveName, a.first, a.last))
}

func (j Journal) readArchive(a archive, after uint64) ([]Event, error) {
	f, err := disk.Open(j.archivePath(a))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return nil, err
	}
	lines, events := bufio.NewScanner(unzipped), make([]Event, 0, min(a.last-after, archiveEvents))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt32)
	for sequence := a.first; lines.Scan(); sequence++ {
		if sequence > after {
			events = append(events, Event{})
			if err := json.Unmarshal(lines.Bytes(), &events[len(events)-1]); err != nil {
				return nil, fmt.Errorf("%w: event %d: %w", object.ErrDamaged, sequence, err)
			}
		}
	}
	if lines.Err() == nil && uint64(len(events)) != a.last-after {
		return nil, fmt.Errorf("%w: %s lacks events", object.ErrDamaged, filepath.Base(f.Name()))
	}
	return events, lines.Err()
}

// Compact replaces the old segments up to s with an archive and a checkpoint.
// It adds before it removes, so it needs no lock and may stop at any point.
func (j Journal) Compact(s *State, scratchDir string) error {
	// The segments must outlive a power cut before anything is built on them.
	if err := disk.SyncDir(string(j)); err != nil {
		return err
	}
	c, err := j.list()
	if err != nil {
		return err
	}
	publish := func(path string, data []byte) error {
		if err := disk.Publish(scratchDir, path, data); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return disk.SyncDir(string(j))
	}
	superseded, err := j.extendArchive(c, s.Sequence, publish)
	if err != nil {
		return err
	}
	checkpoint, err := Encode(s.checkpoint())
	if err != nil {
		return err
	}
	if err := publish(j.checkpointPath(s.Segment), checkpoint); err != nil {
		return err
	}
	for _, n := range c.checkpoints {
		if n < s.Segment {
			superseded = append(superseded, j.checkpointPath(n))
		}
	}
	for _, n := range c.segments {
		if n+keptSegments < s.Segment {
			superseded = append(superseded, j.SegmentPath(n))
		}
	}
	return disk.Retire(superseded)
}

// extendArchive archives the events up to a sequence number, and returns the files that this makes needless.
func (j Journal) extendArchive(c contents, upTo uint64, publish func(string, []byte) error) (superseded []string, err error) {
	var newest archive
	if len(c.archives) > 0 {
		newest = c.archives[len(c.archives)-1]
	}
	for events := []Event(nil); newest.last < upTo; {
		if len(events) == 0 {
			if events, err = j.segmentEvents(c.segments, newest.last, archiveEvents); err != nil || len(events) == 0 {
				return nil, cmp.Or(err, fs.ErrNotExist)
			}
		}
		count := min(uint64(len(events)), upTo-newest.last, archiveEvents)
		next, out := archive{newest.last + 1, newest.last + count}, &bytes.Buffer{}
		if newest.last > 0 && next.last-newest.first < archiveEvents { // gzip members can simply be joined
			old, err := disk.Read(j.archivePath(newest))
			if err != nil {
				return nil, err
			}
			if isLight(old) {
				next.first, out, superseded = newest.first, bytes.NewBuffer(old), append(superseded, j.archivePath(newest))
			}
		}
		if err := appendEvents(out, events[:count]); err != nil {
			return nil, err
		}
		if err := publish(j.archivePath(next), out.Bytes()); err != nil {
			return nil, err
		}
		newest, events = next, events[count:]
	}
	return superseded, nil
}

func isLight(archived []byte) bool {
	unzipped, err := gzip.NewReader(bytes.NewReader(archived))
	if err == nil {
		_, err = io.CopyN(io.Discard, unzipped, PageBytes)
	}
	return errors.Is(err, io.EOF)
}

func appendEvents(out *bytes.Buffer, events []Event) error {
	zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // fails only for an unknown level
	encoder := json.NewEncoder(zipped)
	for _, e := range events {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	return zipped.Close()
}
