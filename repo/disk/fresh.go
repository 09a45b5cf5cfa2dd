package disk

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// Remote is set once this process has opened a directory on NFS. A name that
// may be about to appear must then be listed before it is looked up: if another
// thread opens the folder during a look-up that finds nothing, Linux keeps that
// answer until the folder's next change, even after the name has appeared.
var Remote atomic.Bool

// OnNFS reports whether path is known to be on a Linux NFS mount.
func OnNFS(path string) bool {
	const magic = 0x6969 // NFS_SUPER_MAGIC
	var fs syscall.Statfs_t
	return Remote.Load() && syscall.Statfs(path, &fs) == nil && fs.Type == magic
}

// Revalidate makes an NFS client ask the server about a folder, so that later
// look-ups in it are true. Nothing short of opening the folder does that.
func Revalidate(path string) error {
	var fd int
	err := retry("open", path, func() (err error) {
		fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return err
	}
	return syscall.Close(fd)
}

// List returns a folder's present entries, in no order.
func List(path string) ([]fs.DirEntry, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}

// Exists fails if there is nothing at path.
func Exists(path string) error {
	var stat syscall.Stat_t
	return retry("stat", path, func() error { return syscall.Lstat(path, &stat) })
}

// Listed fails unless a listing of its folder shows the name at path. Unlike a
// look-up, that leaves no "not there" behind in an NFS client's cache.
func Listed(path string) error {
	entries, err := List(filepath.Dir(path))
	if name := filepath.Base(path); err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
		return &fs.PathError{Op: "list", Path: path, Err: syscall.ENOENT}
	}
	return err
}

// ReadFresh is Read for a name that another node may have just made, replaced or removed.
func ReadFresh(path string) ([]byte, error) {
	if err := Listed(path); err != nil {
		return nil, err
	}
	return Read(path)
}

// seenFolders holds the paths that a listing has shown to be folders, so that
// asking after each of many costs one listing and not one each.
var seenFolders = pathSet{seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}

// A pathSet keeps only hashes, since there are several paths for each tenant.
type pathSet struct {
	seed   maphash.Seed
	mu     sync.RWMutex
	hashes map[uint64]struct{}
}

func (s *pathSet) has(path string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, found := s.hashes[maphash.String(s.seed, path)]
	return found
}

func (s *pathSet) set(path string, present bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if hash := maphash.String(s.seed, path); present {
		s.hashes[hash] = struct{}{}
	} else {
		delete(s.hashes, hash)
	}
}

// NoteFolder spares IsFolder the listing for a folder that this process has just put at path.
func NoteFolder(path string) { seenFolders.set(path, true) }

// IsFolder reports whether path is, at this moment, a folder and not a link to one.
func IsFolder(path string) (bool, error) {
	parent := filepath.Dir(path)
	if seenFolders.has(path) && Revalidate(parent) == nil {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			return true, nil
		}
	}
	if seenFolders.set(path, false); !Remote.Load() && errors.Is(Exists(path), fs.ErrNotExist) {
		return false, nil
	}
	entries, err := List(parent)
	for _, entry := range entries {
		if entry.IsDir() {
			seenFolders.set(filepath.Join(parent, entry.Name()), true)
		}
	}
	if Gone(err) {
		err = nil
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && e.Name() == filepath.Base(path) }), err
}
