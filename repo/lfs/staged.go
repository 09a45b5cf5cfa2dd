package lfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// Staged is an object whose packs are in the store, and whose record is in a scratch
// folder. What is left to do takes little time, whatever the object's size.
type Staged struct {
	Pointer
	shelf      Shelf
	record     record // without its tail
	own        []packID
	fate       *atomic.Int32
	file, path string // of the record: now, and in the repository
	late       bool   // there was a record already
}

// The fate of a draft's own packs in the store.
const (
	unknown   = iota // to any record
	named            // by a record, perhaps, so that only a collection may delete them
	withdrawn        // from the store
)

// Keep makes the draft an object of the repository, durably: first its packs, then
// its record. Several nodes may keep one object at once.
func (d *Draft) Keep() error {
	s, err := d.Stage()
	if s == nil {
		return err
	}
	defer s.Close()
	if err := s.Place(disk.Link); err != nil {
		return err
	}
	return s.Settle()
}

// Stage is the first step of Keep. It returns nil if the repository has the object: one that is damaged is mended.
func (d *Draft) Stage() (*Staged, error) {
	s := &Staged{Pointer: d.Pointer(), shelf: d.shelf, record: d.Record, own: d.Own, fate: d.fate}
	s.file, s.path, s.record.Tail = filepath.Join(d.folder, disk.UniqueName()), filepath.Join(d.shelf.Repo, recordName(s.OID)), nil
	kept, err := d.rival()
	damaged := errors.Is(err, object.ErrDamaged)
	if err == nil {
		return nil, d.shelf.settle(kept, s.path) // the node that put it there may not have yet
	} else if !damaged && !disk.Gone(err) {
		return nil, err
	}
	d.fate.CompareAndSwap(withdrawn, unknown)
	if err = errors.Join(disk.Write(s.file, d.Record.encode()), d.placePacks(), d.shelf.makeFolder(filepath.Dir(s.path))); err == nil {
		err = d.Secure()
	}
	if err == nil && !damaged {
		return s, nil
	}
	defer s.Close()
	if err == nil {
		err = s.Place(replace)
	}
	if err == nil {
		err = s.Settle()
	}
	return nil, err
}

// rival returns the record that the repository has for the draft's object, if all its blocks are sound.
func (d *Draft) rival() (*record, error) {
	r, err := d.shelf.record(d.Record.OID)
	if err != nil || len(d.Own) == 0 && bytes.Equal(r.encode(), d.Record.encode()) { // those were compared on the way in
		return r, err
	}
	return r, d.shelf.check(r)
}

// Place has link give the record its name, which is the moment at which the repository has the object. A record that came first stays.
func (s *Staged) Place(link func(staged, path string) error) error {
	if !s.fate.CompareAndSwap(unknown, named) && s.fate.Load() != named {
		return ErrCollected
	}
	err := link(s.file, s.path)
	if s.late = errors.Is(err, fs.ErrExist); s.late {
		return nil
	}
	return err
}

// Settle makes a placed object durable.
func (s *Staged) Settle() error {
	if !s.late {
		defer s.shelf.hint(&s.record, s.file)
		return s.shelf.settle(&s.record, s.path)
	}
	winner, err := s.shelf.record(s.OID)
	if err != nil {
		return err
	}
	s.withdraw(winner.packs())
	return s.shelf.settle(winner, s.path)
}

// Open returns the object's bytes.
func (s *Staged) Open() (io.ReadSeekCloser, error) {
	r, err := readRecord(s.file)
	if err != nil {
		return nil, err
	}
	return newReader(r, s.shelf.packsOf(r)), nil
}

// Close frees the scratch file, and takes the packs of an object that was never placed out of the store again.
func (s *Staged) Close() {
	disk.Discard(s.file)
	if s.fate.CompareAndSwap(unknown, withdrawn) {
		s.withdraw(nil)
	}
}

func (s *Staged) withdraw(needed map[packID]bool) {
	for _, id := range s.own {
		if !needed[id] {
			disk.Discard(s.shelf.packPath(s.record.Store, id))
		}
	}
}
