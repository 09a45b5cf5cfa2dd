package lfs

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Progress is how far a draft has come. With the draft's folder, it lets any node carry on.
type Progress struct {
	Record record   // its tail is the bytes after the last cut
	Sum    []byte   // the state of the SHA-256
	Own    []packID // the packs in the draft's folder
	Leads  []uint64 // the latest hints that led to blocks
}

// Size is the number of bytes so far.
func (p *Progress) Size() int64 { return p.Record.size() }

// Draft is an object on its way in. Until Keep, all that it has written is in a scratch folder.
type Draft struct {
	Progress
	shelf  Shelf
	folder string
	fate   *atomic.Int32
}

// Draft begins an object, or carries on with one. Drafts can share a folder.
func (s Shelf) Draft(folder string, from Progress) *Draft {
	if from.Record.Store == "" {
		from.Record.Store = s.Store
	}
	fate := new(atomic.Int32)
	if len(from.Own) > 0 { // another node may be keeping it too
		fate.Store(named)
	}
	return &Draft{from, s, folder, fate}
}

// Pointer names the bytes so far.
func (d *Draft) Pointer() Pointer { return Pointer{d.Record.OID, d.Size()} }

// Append adds all that from has, and flushes it. More may follow while the
// draft has less than size bytes. After an error the draft is as it was.
func (d *Draft) Append(from io.Reader, size int64) error {
	sum := sha256.New()
	if d.Sum != nil {
		if err := sum.(encoding.BinaryUnmarshaler).UnmarshalBinary(d.Sum); err != nil {
			return err
		}
	}
	next := *d
	w := newWriter(&next)
	tail, err := split(from, d.Record.Tail, sum, w.add)
	// The tail of a whole object becomes a block, unless the object is so small that it needs no pack.
	if next.Record.Tail = tail; err == nil && len(tail) > 0 && next.Size() >= max(size, minBlock) {
		next.Record.Tail, err = nil, w.add(tail)
	}
	if err = errors.Join(err, w.close()); err == nil {
		next.Record.OID = OID(sum.Sum(nil))
		next.Sum, err = sum.(encoding.BinaryMarshaler).MarshalBinary()
	}
	if err != nil {
		next.DiscardSince(d.Progress)
		return err
	}
	*d = next
	return nil
}

// DiscardSince deletes the packs that the draft has written since an earlier state. An object that was kept stays.
func (d *Draft) DiscardSince(earlier Progress) {
	for _, id := range d.Own[len(earlier.Own):] {
		disk.Discard(d.ownPath(id))
	}
}

// newPack names a pack. All of a draft's go to one folder of the store, which then needs one flush.
func (d *Draft) newPack() (id packID) {
	_, _ = rand.Read(id[:]) // it never fails
	if len(d.Own) > 0 {
		id[0] = d.Own[0][0]
	}
	d.Own = append(d.Own, id)
	return id
}

func (d *Draft) ownPath(id packID) string { return filepath.Join(d.folder, id.String()) }

func (d *Draft) packReader() *packReader {
	return &packReader{source: func(id packID) (*os.File, error) {
		if slices.Contains(d.Own, id) {
			return disk.Open(d.ownPath(id))
		}
		return d.shelf.openPack(d.Record.Store, id)
	}}
}

// Open returns the bytes so far.
func (d *Draft) Open() io.ReadSeekCloser { return newReader(&d.Record, d.packReader()) }

// Secure takes out of quarantine the packs of other objects that the draft relies on, or fails with ErrCollected.
func (d *Draft) Secure() error {
	packs := d.Record.packs()
	for _, id := range d.Own {
		delete(packs, id)
	}
	return d.shelf.secure(d.Record.Store, packs)
}

// settle flushes the name of a record, and brings back any pack that a collector took before it could see that.
func (s Shelf) settle(r *record, path string) error {
	return errors.Join(disk.SyncDir(filepath.Dir(path)), s.secure(r.Store, r.packs()))
}

// makeFolder makes a folder for records, but never that of a repository that has moved away.
func (s Shelf) makeFolder(path string) error {
	for _, dir := range []string{filepath.Dir(path), path} {
		if err := disk.MkdirScratch(dir); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := disk.SyncDir(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return nil
}

// replace gives a file a second name, whether or not that is free.
func replace(from, to string) error {
	spare := filepath.Join(filepath.Dir(to), "."+disk.UniqueName())
	if err := disk.Link(from, spare); err != nil {
		return err
	}
	// A rename onto another name of the same file leaves both.
	return errors.Join(disk.Rename(spare, to), disk.Remove(spare))
}

// placePacks links, because a draft that is not saved in the end can be used again.
func (d *Draft) placePacks() error {
	if len(d.Own) == 0 {
		return nil
	}
	folder := filepath.Dir(d.shelf.packPath(d.Record.Store, d.Own[0]))
	if err := disk.Mkdir(folder); err != nil {
		return err
	}
	for _, id := range d.Own {
		if err := disk.Link(d.ownPath(id), d.shelf.packPath(d.Record.Store, id)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return disk.SyncDir(folder)
}
