package audit

import (
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Folder is the name of the trails' folder among Cairn's own state.
const Folder = "audit"

// Log is one process's access to the trails.
type Log struct {
	path     string
	now      func() time.Time
	refusals refusals

	mu    sync.Mutex
	files map[string]*dayFile // by trail
}

// dayFile is the file of a trail that this process appends to.
type dayFile struct {
	sync.Mutex
	day, path string
}

// Open returns the trails in a folder. It writes nothing.
func Open(path string, now func() time.Time) *Log {
	return &Log{path: path, now: now, files: map[string]*dayFile{}}
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Write has entries on disk when it returns. It gives those that lack them an id and the time.
func (l *Log) Write(entries ...Entry) error {
	const trailsAtOnce = 32 // each waits for its own flushes
	type place struct{ trail, day string }
	lines := map[place][]byte{}
	for _, e := range entries {
		e = l.complete(e)
		line := e.line()
		for _, trail := range []string{Everything, e.TenantID} {
			if at := (place{trail, dayOf(e.Time)}); trail != "" {
				lines[at] = append(lines[at], line...)
			}
		}
	}
	var trails errgroup.Group
	trails.SetLimit(trailsAtOnce)
	for at, data := range lines {
		trails.Go(func() error { return l.append(at.trail, at.day, data) })
	}
	return trails.Wait()
}

func (l *Log) complete(e Entry) Entry {
	if e.ID == "" {
		e.ID = strings.ToLower(rand.Text()[:16])
	}
	if e.Time.IsZero() {
		e.Time = l.now()
	}
	e.Time, e.Count = e.Time.UTC(), max(e.Count, 1)
	e.clip()
	return e
}

func (l *Log) append(trail, day string, data []byte) (err error) {
	l.mu.Lock()
	f := l.files[trail]
	if f == nil {
		f = &dayFile{}
		l.files[trail] = f
	}
	l.mu.Unlock()

	f.Lock()
	defer f.Unlock()
	if f.day == day {
		if err = disk.Append(f.path, data); err == nil {
			return nil
		}
	}
	// A write that failed may have left half a line, so nothing follows it in that file.
	folder := l.Path(trail)
	f.day, f.path = "", filepath.Join(folder, day+"."+disk.UniqueName())
	if err := disk.Mkdir(folder); err != nil {
		return err
	}
	if err := disk.Write(f.path, data); err != nil {
		disk.Discard(f.path)
		return err
	}
	f.day = day
	return disk.SyncDir(folder)
}

// Path is a trail's folder. It can be copied to another cluster as it is.
func (l *Log) Path(trail string) string { return filepath.Join(l.path, trail) }

// Drop deletes a tenant's trail. The operators keep theirs.
func (l *Log) Drop(tenantID string) error {
	if tenantID == "" || tenantID == Everything {
		return errors.New("only a tenant's audit trail can be deleted")
	}
	return disk.RemoveAll(l.Path(tenantID))
}
