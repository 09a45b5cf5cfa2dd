package lfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// ErrMissing means that a repository has no object of that id.
var ErrMissing = errors.New("large file is missing")

// Shelf is the objects of one repository.
type Shelf struct {
	Repo   string // the bare repository
	Stores string // the folder of all stores
	Store  string // the one that takes new blocks
}

// The folders of a repository that hold its records, and the whole files that git lfs keeps.
const (
	recordFolder = "cairn/lfs"
	plainFolder  = "lfs/objects"
)

// The folders of a store.
const (
	packFolder       = "packs"
	hintFolder       = "hints"
	quarantineFolder = "quarantine"
)

func recordName(oid OID) string {
	name := oid.String()
	return filepath.Join(recordFolder, name[:2], name)
}

func plainName(oid OID) string {
	name := oid.String()
	return filepath.Join(plainFolder, name[:2], name[2:4], name)
}

func packName(store string, id packID) string {
	name := id.String()
	return filepath.Join(store, packFolder, name[:2], name)
}

func (s Shelf) packPath(store string, id packID) string {
	return filepath.Join(s.Stores, packName(store, id))
}

// listed is the look that NFS needs before a name that may have just appeared is opened.
func (s Shelf) listed(name string) error {
	if name == "." || !disk.Remote.Load() {
		return nil
	}
	if err := s.listed(filepath.Dir(name)); err != nil {
		return err
	}
	return disk.Listed(filepath.Join(s.Repo, name))
}

func readRecord(path string) (*record, error) {
	data, err := disk.Read(path)
	if err != nil {
		return nil, err
	}
	return decodeRecord(data)
}

func (s Shelf) record(oid OID) (*record, error) {
	name := recordName(oid)
	if err := s.listed(name); err != nil {
		return nil, err
	}
	r, err := readRecord(filepath.Join(s.Repo, name))
	if err == nil && r.OID != oid {
		return nil, fmt.Errorf("%w: the record is that of %s", object.ErrDamaged, r.OID)
	}
	return r, err
}

// plain opens an object that came with the repository. No link leads it out of there.
func (s Shelf) plain(oid OID) (*os.File, int64, error) {
	name := plainName(oid)
	if err := s.listed(name); err != nil {
		return nil, 0, err
	}
	f, err := os.OpenInRoot(s.Repo, name)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// Open returns an object and its size. Reading fails with object.ErrDamaged where a hash does not match.
func (s Shelf) Open(oid OID) (io.ReadSeekCloser, int64, error) {
	r, err := s.record(oid)
	if err == nil {
		content := newReader(r, s.packsOf(r))
		if len(r.Blocks) > 0 { // so that a store that is not there is known before the first byte
			err = content.packs.open(r.Blocks[0].Pack)
		}
		return content, content.size, err
	}
	if !disk.Gone(err) {
		return nil, 0, err
	}
	f, size, err := s.plain(oid)
	if disk.Gone(err) {
		return nil, 0, ErrMissing
	} else if err != nil {
		return nil, 0, err
	}
	return newPlainReader(f, Pointer{oid, size}), size, nil
}

// Size returns that of an object, once it has found all of its packs.
func (s Shelf) Size(oid OID) (int64, error) {
	content, size, err := s.Open(oid)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	if blocks, ok := content.(*reader); ok {
		for id := range blocks.record.packs() {
			if err := blocks.packs.open(id); err != nil {
				return 0, err
			}
		}
	}
	return size, nil
}

func (s Shelf) packsOf(r *record) *packReader {
	return &packReader{source: func(id packID) (*os.File, error) { return s.openPack(r.Store, id) }}
}

// openPack also finds a pack that is in quarantine, or whose folder an NFS client remembers as missing.
func (s Shelf) openPack(store string, id packID) (*os.File, error) {
	f, err := disk.Open(s.packPath(store, id))
	for try := 0; disk.Gone(err) && try < 3; try++ { // a collector may be moving it
		var at string
		if at, err = s.locate(store, id); err != nil {
			break
		}
		f, err = disk.Open(at)
	}
	return f, err
}
