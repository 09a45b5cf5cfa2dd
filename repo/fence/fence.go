// Package fence keeps a writer that has lost the file lock from doing harm.
//
// An NFS lock can be lost without notice, so it only gives turns. Safety comes
// from this order: have a Stage under a name never used before; remove every
// other one; only then read the state; and change the repository only by
// renaming or linking into or out of the Stage. Of two writers, one has always
// removed the other's Stage, so the late step fails.
package fence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	markerName    = "marker"
	markerText    = "cairn\n"
	evictTries    = 50
	namesPerStage = 256 // a busy writer then moves on; see disk.Spread
	maxFlushes    = 16  // files flushed side by side
)

// Stage is a writer's own folder. It lasts from turn to turn until another writer removes it.
type Stage struct {
	parent string
	dir    string // empty while there is none
	marked bool
	names  int
	writes *errgroup.Group
	onNFS  bool
}

// New returns a Stage that will live in parent, beside those of other writers.
func New(parent string) *Stage { return &Stage{parent: parent} }

// Enter fences off every other writer. It reports whether one of them may have
// stopped part-way.
func (s *Stage) Enter() (interrupted bool, err error) {
	stages, err := disk.List(s.parent)
	if disk.Gone(err) {
		// The repository's own folder is never made here: it may have just been moved away.
		for _, dir := range []string{filepath.Dir(s.parent), s.parent} {
			if err = disk.MkdirScratch(dir); errors.Is(err, fs.ErrExist) {
				err = nil
			}
			if err == nil {
				err = disk.SyncDir(filepath.Dir(dir))
			}
		}
	}
	if err != nil {
		return false, err
	}
	mine := func(e fs.DirEntry) bool { return e.Name() == filepath.Base(s.dir) }
	if !slices.ContainsFunc(stages, mine) || s.names > namesPerStage {
		if s.names == 0 {
			disk.Spread(s.parent)
			s.onNFS = disk.OnNFS(s.parent)
		}
		s.names = 1
		s.dir, s.marked = filepath.Join(s.parent, disk.UniqueName()), false
		if err = disk.MkdirScratch(s.dir); err == nil {
			stages, err = disk.List(s.parent)
		}
		if err != nil {
			return false, err
		}
	}
	for _, other := range slices.DeleteFunc(stages, mine) {
		unfinished, err := evict(filepath.Join(s.parent, other.Name()))
		if interrupted = interrupted || unfinished; err != nil {
			return interrupted, err
		}
	}
	s.writes = &errgroup.Group{}
	s.writes.SetLimit(maxFlushes)
	return interrupted, nil
}

// evict empties and removes a stage. Renaming it away would not do, because NFS handles survive that.
func evict(dir string) (unfinished bool, err error) {
	if disk.Omitted("fence") {
		return false, nil
	}
	if err := disk.Remove(filepath.Join(dir, markerName)); err != nil {
		return false, err
	}
	for range evictTries {
		if err = disk.RemoveDir(dir); err == nil || errors.Is(err, fs.ErrNotExist) {
			return unfinished, nil
		}
		unfinished = true
		if err = empty(dir); err != nil && !disk.Gone(err) && !errors.Is(err, syscall.ENOTEMPTY) {
			break
		}
	}
	return true, err
}

// empty renames a folder before it deletes what that holds, so that a late writer cannot take half of it out.
func empty(dir string) error {
	entries, err := disk.List(dir)
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if err == nil && e.IsDir() {
			spent := filepath.Join(dir, disk.UniqueName())
			path, err = spent, disk.Rename(path, spent)
		}
		if err == nil {
			err = disk.RemoveAll(path)
		}
	}
	return err
}

// Abandon gives up the folder after a failed turn. What it holds tells the next writer to check the repository.
func (s *Stage) Abandon() { s.dir = "" }

// Path returns an unused path in the stage.
func (s *Stage) Path() string {
	s.names++
	return filepath.Join(s.dir, strconv.Itoa(s.names))
}

// Put starts to write and flush a file, and returns its path. Flush reports how that went.
func (s *Stage) Put(data []byte) string {
	path := s.Path()
	s.writes.Go(func() error { return disk.WriteOwn(path, data) })
	return path
}

// PutLast is Put for the last file before Flush, which needs no goroutine of its own.
func (s *Stage) PutLast(data []byte) (path string, err error) {
	path = s.Path()
	return path, disk.WriteOwn(path, data)
}

// PutStamped is Put for a file whose stamp is needed before the flush ends.
func (s *Stage) PutStamped(data []byte) (path string, stamp disk.Stamp, err error) {
	path = s.Path()
	f, err := disk.CreateOwn(path)
	if err != nil {
		return "", 0, err
	}
	if _, err = f.Write(data); err == nil {
		stamp, err = f.Stamp()
	}
	if err != nil {
		return "", 0, errors.Join(err, f.Close())
	}
	s.writes.Go(f.Commit)
	return path, stamp, nil
}

// PutMarker stages the file that Mark links, unless the stage has it already.
func (s *Stage) PutMarker() {
	if path := filepath.Join(s.dir, markerName); !s.marked {
		s.marked = true
		s.writes.Go(func() error { return disk.WriteOwn(path, []byte(markerText)) })
	}
}

// Flush waits until every staged file is on disk.
func (s *Stage) Flush() error { return s.writes.Wait() }

// FlushNames makes durable what was renamed or linked between the stage and a folder. An NFS server has
// done that before it answers: flushing a folder does nothing there, and opening it costs a round trip.
func (s *Stage) FlushNames(dir string) error {
	if s.onNFS {
		return nil
	}
	return disk.SyncDir(dir)
}

// Mark makes a lock or keep file at path that later writers know for Cairn's.
// It fails with fs.ErrExist if the name is taken.
func (s *Stage) Mark(path string) error { return disk.Link(filepath.Join(s.dir, markerName), path) }

// IsMark reports whether Mark made the file at path.
func IsMark(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Size() != int64(len(markerText)) {
		return false
	}
	text, _ := disk.Read(path)
	return string(text) == markerText
}

// Remove deletes a file or folder of the repository by way of the stage.
func (s *Stage) Remove(path string) error {
	spent := s.Path()
	if err := disk.Rename(path, spent); err != nil {
		return err
	}
	return disk.RemoveAll(spent)
}
