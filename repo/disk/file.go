package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// File is a new file that is being written.
type File struct{ f *os.File }

// Create makes a file under a name that must be free.
func Create(path string) (*File, error) {
	return openToWrite("create", path, syscall.O_CREAT|syscall.O_EXCL)
}

// CreateOwn is Create for a name that nobody else can have taken. On NFS, making sure of that costs a round trip.
func CreateOwn(path string) (*File, error) { return openToWrite("create", path, syscall.O_CREAT) }

func openToWrite(op, path string, flags int) (*File, error) {
	f, err := open(op, path, syscall.O_WRONLY|flags)
	if err != nil {
		return nil, err
	}
	return &File{f}, nil
}

func (f *File) Write(p []byte) (int, error) {
	if err := intercept("write", f.f.Name(), ""); err != nil {
		return 0, &fs.PathError{Op: "write", Path: f.f.Name(), Err: err}
	}
	return f.f.Write(p)
}

// Commit flushes the file to disk and closes it.
func (f *File) Commit() error {
	if Omitted("flush") {
		return f.Close()
	}
	if err := intercept("sync", f.f.Name(), ""); err != nil {
		return errors.Join(&fs.PathError{Op: "sync", Path: f.f.Name(), Err: err}, f.Close())
	}
	return errors.Join(f.f.Sync(), f.Close())
}

// Close closes the file without flushing it.
func (f *File) Close() error { return f.f.Close() }

// Stream makes a flushed file, under a name that must be free, of what fill writes.
func Stream(path string, fill func(io.Writer) error) error {
	return stream("create", path, syscall.O_CREAT|syscall.O_EXCL, fill)
}

func stream(op, path string, flags int, fill func(io.Writer) error) error {
	f, err := openToWrite(op, path, flags)
	if err != nil {
		return err
	}
	if err := fill(&eager{File: f}); err != nil {
		return errors.Join(err, f.Close())
	}
	return f.Commit()
}

// eagerBytes is how much a long stream writes before it tells the disk to begin.
const eagerBytes = 4 << 20

// eager has the disk work while a file is still being written, which leaves its flush little to wait for.
type eager struct {
	*File
	begun, written int64
}

func (e *eager) Write(p []byte) (int, error) {
	n, err := e.File.Write(p)
	if e.written += int64(n); err == nil && e.written-e.begun >= eagerBytes {
		end := e.written - e.written%eagerBytes // a page that is being written out cannot be added to
		beginFlush(e.f, e.begun, end-e.begun)
		e.begun = end
	}
	return n, err
}

// Write is Stream for data that is in memory.
func Write(path string, data []byte) error {
	return put("create", path, syscall.O_CREAT|syscall.O_EXCL, data)
}

// WriteOwn is Write for a name that nobody else can have taken. See CreateOwn.
func WriteOwn(path string, data []byte) error { return put("create", path, syscall.O_CREAT, data) }

// Append adds flushed data to a file that exists. On NFS that is safe only if
// no other machine ever writes to the file.
func Append(path string, data []byte) error { return put("open", path, syscall.O_APPEND, data) }

func put(op, path string, flags int, data []byte) error {
	return stream(op, path, flags, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Publish makes a flushed file appear whole, or not at all. If the name is
// taken it fails with fs.ErrExist, so of several nodes exactly one wins.
func Publish(scratchDir, path string, data []byte) error {
	scratch := filepath.Join(scratchDir, UniqueName())
	defer Discard(scratch)
	if err := Write(scratch, data); err != nil {
		return err
	}
	if err := Link(scratch, path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// Read returns a file's content.
func Read(path string) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// Stamp tells the versions of a file apart without reading it. It is the same
// on every node, and is never zero.
type Stamp uint64

// StampOf returns the stamp of the file that info describes.
func StampOf(info fs.FileInfo) Stamp {
	inode := info.Sys().(*syscall.Stat_t).Ino
	return Stamp((uint64(info.ModTime().UnixNano())*31+inode)*31+uint64(info.Size()))<<1 | 1
}

// Inode tells a file or folder from one that takes its place. It is zero if it cannot be read.
func Inode(path string) uint64 {
	var stat syscall.Stat_t
	_ = syscall.Lstat(path, &stat)
	return stat.Ino
}

// StampAt returns the stamp of the file at path, or zero if there is none.
func StampAt(path string) (Stamp, error) {
	info, err := os.Lstat(path)
	if err == nil {
		return StampOf(info), nil
	}
	if Gone(err) {
		return 0, nil
	}
	return 0, err
}

// Stamp returns the stamp that the file has, and keeps through a rename.
func (f *File) Stamp() (Stamp, error) {
	info, err := f.f.Stat()
	if err != nil {
		return 0, err
	}
	return StampOf(info), nil
}
