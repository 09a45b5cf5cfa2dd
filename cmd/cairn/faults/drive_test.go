package faults

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cairnrepo/cairn/repo/disk"
)

// drive knows what a power cut would leave of a folder. It promises no more
// than POSIX does: flushing a file saves its content, and flushing a folder
// saves its names. Neither saves the other.
type drive struct {
	root   string
	inodes map[uint64]*inode
}

type inode struct {
	pin     *os.File // keeps the number from being used again
	folder  bool
	content string
	names   names
}

type names map[string]*inode

func (d *drive) close() {
	for _, n := range d.inodes {
		_ = n.pin.Close()
	}
}

func (d *drive) inodeAt(path string) (*inode, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	number := info.Sys().(*syscall.Stat_t).Ino
	if known := d.inodes[number]; known != nil {
		return known, f.Close()
	}
	d.inodes[number] = &inode{pin: f, folder: info.IsDir()}
	return d.inodes[number], nil
}

func (d *drive) list(path string) (names, error) {
	entries, err := os.ReadDir(path)
	if err != nil && !disk.Gone(err) {
		return nil, err
	}
	found := names{}
	for _, entry := range entries {
		if n, err := d.inodeAt(filepath.Join(path, entry.Name())); err == nil {
			found[entry.Name()] = n
		} else if !disk.Gone(err) {
			return nil, err
		}
	}
	return found, nil
}

func (d *drive) flush(path string) error {
	n, err := d.inodeAt(path)
	if err != nil {
		return err
	}
	if n.folder {
		n.names, err = d.list(path)
		return err
	}
	content, err := os.ReadFile(path)
	n.content = string(content)
	return err
}

// unflushed adds the present names of each folder whose flushed ones differ.
func (d *drive) unflushed(path string, folder *inode, into map[*inode]names) error {
	present, err := d.list(path)
	if !maps.Equal(present, folder.names) {
		into[folder] = present
	}
	for name, n := range present {
		if n.folder {
			err = errors.Join(err, d.unflushed(filepath.Join(path, name), n, into))
		}
	}
	return err
}

// images returns what a cut at this moment may leave. Unflushed content is
// always lost. Unflushed names may have reached the disk anyway: in no folder,
// in all, or in just one.
func (d *drive) images() ([]image, error) {
	root, err := d.inodeAt(d.root)
	if err != nil {
		return nil, err
	}
	pending := map[*inode]names{}
	if err := d.unflushed(d.root, root, pending); err != nil {
		return nil, err
	}
	images := []image{image{}.add("", root, nil), image{}.add("", root, pending)}
	for folder, present := range pending {
		images = append(images, image{}.add("", root, map[*inode]names{folder: present}))
	}
	return images, nil
}

// image is the content of a folder by path. Its folders end with a slash.
type image map[string]string

func (im image) add(prefix string, folder *inode, lucky map[*inode]names) image {
	entries, ok := lucky[folder]
	if !ok {
		entries = folder.names
	}
	for name, n := range entries {
		if n.folder {
			im[prefix+name+"/"] = ""
			im.add(prefix+name+"/", n, lucky)
		} else {
			im[prefix+name] = n.content
		}
	}
	return im
}

// fingerprint is the same for images that differ only in scratch data.
func (im image) fingerprint() string {
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(im)) {
		if !strings.Contains(path, "/cairn/stage/") && !strings.HasPrefix(path, ".cairn/tmp/") &&
			!strings.HasPrefix(path, ".cairn/nodes/") && !strings.HasSuffix(path, "/cairn.lock") {
			_, _ = fmt.Fprintln(hash, path, len(im[path]))
			_, _ = hash.Write([]byte(im[path]))
		}
	}
	return string(hash.Sum(nil))
}

func (im image) write(root string) (err error) {
	for _, path := range slices.Sorted(maps.Keys(im)) {
		if strings.HasSuffix(path, "/") {
			err = errors.Join(err, os.Mkdir(filepath.Join(root, path), disk.DirMode))
		} else {
			err = errors.Join(err, os.WriteFile(filepath.Join(root, path), []byte(im[path]), disk.FileMode))
		}
	}
	return err
}
