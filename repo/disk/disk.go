// Package disk is the only way that Cairn changes the shared directory. It
// holds the rules for flushing, and for seeing past an NFS client's caches.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Users outside the owner's group can read nothing. The umask may narrow that further.
const (
	FileMode = 0o660
	DirMode  = 0o770
)

// UniqueName returns a file name that has never been used.
func UniqueName() string { return strings.ToLower(rand.Text()) }

// Gone reports whether err says that a file or folder is no longer there.
func Gone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) || errors.Is(err, syscall.ENOTDIR)
}

// Full reports whether err says that the disk has no room.
func Full(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// retry runs one system call, again if a signal interrupted it.
func retry(op, path string, call func() error) error {
	err := intercept(op, path, "")
	if err == nil {
		for err = call(); errors.Is(err, syscall.EINTR); {
			err = call()
		}
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// open is os.OpenFile without the five system calls that it spends on finding
// out that a regular file cannot be polled.
func open(op, path string, flags int) (*os.File, error) {
	var fd int
	err := retry(op, path, func() (err error) {
		fd, err = syscall.Open(path, flags|syscall.O_CLOEXEC, FileMode)
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Open opens a file for reading.
func Open(path string) (*os.File, error) { return open("open", path, syscall.O_RDONLY) }

// Mkdir makes a folder and, if they are missing, its parents, and flushes their names.
func Mkdir(path string) error {
	err := retry("mkdir", path, func() error { return syscall.Mkdir(path, DirMode) })
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		if err = Mkdir(filepath.Dir(path)); err == nil {
			err = retry("mkdir", path, func() error { return syscall.Mkdir(path, DirMode) })
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// MkdirScratch makes a folder that need not outlive a power cut. Its parent must exist.
func MkdirScratch(path string) error {
	return retry("mkdir", path, func() error { return syscall.Mkdir(path, DirMode) })
}

// Rename moves from onto to.
func Rename(from, to string) error { return move("rename", from, to, syscall.Rename) }

// Link gives the file at from the second name to, which must be free.
func Link(from, to string) error { return move("link", from, to, syscall.Link) }

func move(op, from, to string, call func(from, to string) error) error {
	err := intercept(op, from, to)
	if err == nil {
		for err = call(from, to); errors.Is(err, syscall.EINTR); {
			err = call(from, to)
		}
	}
	if err != nil {
		return &os.LinkError{Op: op, Old: from, New: to, Err: err}
	}
	return nil
}

// Remove deletes a file. One that is gone already is no error.
func Remove(path string) error {
	if err := retry("unlink", path, func() error { return syscall.Unlink(path) }); !Gone(err) {
		return err
	}
	return nil
}

// RemoveDir deletes an empty folder.
func RemoveDir(path string) error {
	return retry("rmdir", path, func() error { return syscall.Rmdir(path) })
}

// RemoveAll deletes a file, or a folder with all that it holds.
func RemoveAll(path string) error {
	if err := intercept("remove-all", path, ""); err != nil {
		return &fs.PathError{Op: "remove", Path: path, Err: err}
	}
	if err := os.RemoveAll(path); !Gone(err) {
		return err
	}
	return nil
}

// Discard deletes scratch data. Upkeep sweeps away whatever it fails to delete.
func Discard(path string) { _ = RemoveAll(path) }

// SyncDir flushes the names in a folder.
func SyncDir(path string) error { return Sync(path) }

// Sync flushes a file that another process wrote.
func Sync(path string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	return (&File{f}).Commit()
}

// Sweep deletes the entries of a folder that were last changed before a time.
func Sweep(path string, before time.Time) error {
	entries, err := List(path)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			Discard(filepath.Join(path, entry.Name()))
		}
	}
	return err
}

// RecallAtOnce is how many files Recall should be given, at most.
const RecallAtOnce = 64

// Recall prepares the deletion of files that other nodes may have read, from a folder
// that saves use. An NFS server first recalls a file from its readers. Opening it
// for writing starts that recall; unlinking would too, but with the folder
// locked, so that every save would wait.
func Recall(paths []string) {
	var recalls sync.WaitGroup
	for _, path := range paths {
		recall := func() {
			if f, err := open("recall", path, syscall.O_WRONLY); err == nil {
				_ = f.Close()
			}
		}
		if Remote.Load() {
			recalls.Go(recall)
		} else {
			recall() // the folder may be one that this machine exports
		}
	}
	recalls.Wait()
}

// Retire recalls files and deletes them, in order.
func Retire(paths []string) error {
	for some := range slices.Chunk(paths, RecallAtOnce) {
		Recall(some)
		for _, path := range some {
			if err := Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// Reason returns what the system said of a failure, without any path.
func Reason(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return "see the node's log"
}
