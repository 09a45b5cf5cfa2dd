package refs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/object"
)

// AbandonedAfter is the age at which a lock file counts as left by a killed git.
const AbandonedAfter = time.Minute

// ErrChanged means that a ref no longer has the value that a change was made against.
var ErrChanged = errors.New("the ref was changed by stock git")

// BusyError means that stock git holds a lock file. Nothing was changed.
type BusyError struct{ Path string }

func (e *BusyError) Error() string { return "git holds " + filepath.Base(e.Path) }

// Held reports whether the lock still stands in the way.
func (e *BusyError) Held(now time.Time) bool {
	if disk.Revalidate(filepath.Dir(e.Path)) != nil {
		return false
	}
	info, err := os.Lstat(e.Path)
	return err == nil && now.Sub(info.ModTime()) < AbandonedAfter
}

// Update is one change of a ref.
type Update struct {
	Name   string
	Old    object.ID // zero: the ref must not exist
	Staged string    // the flushed file with the new value; empty deletes the ref
	// Packed, in place of Staged, is a value that goes straight into packed-refs.
	// Any number of those, and the deletions joined to them, happen in one rename.
	Packed object.ID
	// Keep is further refs to put in packed-refs before this one changes.
	Keep map[string]object.ID
	// Joined ties the update to the one before: neither is made unless both can be.
	Joined bool
	// Attempted is set from the moment that the change may have happened.
	Attempted bool
}

func (u *Update) packsNew() bool { return u.Old.IsZero() && !u.Packed.IsZero() }

// Apply makes and flushes changes under git's own lock files. It holds them all,
// and has compared every old value, before it changes the first ref.
func (f Folder) Apply(stage *fence.Stage, updates []*Update, now time.Time) error {
	var locks []string
	var locked []*Update
	inFolder, packing := map[string]string{}, false // a ref for each folder
	for _, u := range updates {
		if packing = packing || u.Staged == "" || len(u.Keep) > 0; !u.packsNew() {
			locks, locked, inFolder[path.Dir(u.Name)] = append(locks, u.Name), append(locked, u), u.Name
		}
	}
	if packing {
		locks = append(locks, packedFile)
	}
	var withLocks func(names []string) error
	withLocks = func(names []string) error {
		if len(names) > 0 {
			return f.withLock(stage, names[0], now, func() error { return withLocks(names[1:]) })
		}
		err := f.expect(locked)
		if err == nil && packing {
			err = f.repack(stage, updates, now)
		}
		for _, u := range locked {
			if err == nil && u.Staged != "" {
				err = f.place(u)
			} else if err == nil && u.Packed.IsZero() {
				u.Attempted = true
				err = errors.Join(f.remove(stage, u.Name), f.remove(stage, "logs/"+u.Name))
			}
		}
		return err
	}
	err := withLocks(locks)
	for _, name := range inFolder {
		if err == nil {
			err = f.flush(name, stage.FlushNames)
		}
	}
	return err
}

func (f Folder) place(u *Update) error {
	u.Attempted = true
	target := f.path(u.Name)
	err := disk.Rename(u.Staged, target)
	if errors.Is(err, syscall.EISDIR) && removeEmpty(target) {
		err = disk.Rename(u.Staged, target)
	}
	return err
}

// Flush makes the present state of a loose ref's name durable.
func (f Folder) Flush(name string) error { return f.flush(name, disk.SyncDir) }

func (f Folder) flush(name string, flushNames func(dir string) error) error {
	// Git removes a folder only after it has packed or deleted the refs in it.
	if err := flushNames(f.path(path.Dir(name))); !disk.Gone(err) {
		return err
	}
	return nil
}

func (f Folder) expect(updates []*Update) error {
	var packed map[string]object.ID
	fresh := map[string]bool{}
	for _, u := range updates {
		if dir := path.Dir(u.Name); !fresh[dir] {
			if err := disk.Revalidate(f.path(dir)); err != nil {
				return err
			}
			fresh[dir] = true
		}
		id, found, err := f.Loose(u.Name)
		if err == nil && !found {
			if packed == nil {
				packed, err = f.Packed()
			}
			id = packed[u.Name]
		}
		if err != nil {
			return err
		}
		if id != u.Old {
			return fmt.Errorf("%s: %w", u.Name, ErrChanged)
		}
	}
	return nil
}

// withLock runs change while it holds name's lock file. The lock is a mark and
// never the new value, so that a fenced writer has nothing there to rename.
func (f Folder) withLock(stage *fence.Stage, name string, now time.Time, change func() error) error {
	lock := f.path(name + ".lock")
	err := stage.Mark(lock)
	if disk.Gone(err) && path.Dir(name) != "." {
		if err = f.mkdirs(path.Dir(name)); err == nil {
			err = stage.Mark(lock)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		busy := &BusyError{lock}
		if busy.Held(now) && !fence.IsMark(lock) {
			return busy
		}
		// A lock that has just gone is left alone: another git may take the name at any moment.
		if info, err := os.Lstat(lock); err == nil && (fence.IsMark(lock) || now.Sub(info.ModTime()) >= AbandonedAfter) {
			if err := stage.Remove(lock); err != nil {
				return err
			}
		}
		if err = stage.Mark(lock); errors.Is(err, fs.ErrExist) {
			return busy
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(change(), stage.Remove(lock))
}

// mkdirs makes a folder for refs, but never the repository's own.
func (f Folder) mkdirs(name string) error {
	if err := disk.Revalidate(f.path("objects")); err != nil {
		return err
	}
	return disk.Mkdir(f.path(name))
}

// remove deletes a file, if it is there.
func (f Folder) remove(stage *fence.Stage, name string) error {
	info, err := os.Lstat(f.path(name))
	if err == nil && info.Mode().IsRegular() {
		return stage.Remove(f.path(name))
	} else if disk.Gone(err) {
		return nil
	}
	return err
}

// removeEmpty removes a folder that holds only empty folders, as deleted branches leave behind.
func removeEmpty(dir string) bool {
	entries, _ := disk.List(dir)
	for _, entry := range entries {
		removeEmpty(filepath.Join(dir, entry.Name()))
	}
	return disk.RemoveDir(dir) == nil
}
