package lfs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/cairnrepo/cairn/repo/disk"
)

// revive gives a pack in quarantine its name in the store again, durably.
func revive(from, to string) error {
	err := disk.Mkdir(filepath.Dir(to))
	if err == nil {
		err = disk.Link(from, to)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.SyncDir(filepath.Dir(to))
}

// locate returns where a pack is at this moment: in its store, or else in quarantine.
func (s Shelf) locate(store string, id packID) (string, error) {
	there := func(path string) error {
		s.revalidate(filepath.Dir(path))
		return disk.Exists(path)
	}
	home, quarantine := s.packPath(store, id), filepath.Join(s.Stores, store, quarantineFolder)
	if err := there(home); !disk.Gone(err) {
		return home, err
	}
	s.revalidate(quarantine)
	receipts, err := disk.List(quarantine)
	if err != nil && !disk.Gone(err) {
		return home, err
	}
	for _, receipt := range receipts {
		if at := filepath.Join(quarantine, receipt.Name(), id.String()); there(at) == nil {
			return at, nil
		}
	}
	return home, there(home) // it may have just come back
}

// ErrCollected means that stored blocks which an upload was to share have been deleted meanwhile.
var ErrCollected = errors.New("a pack has been collected")

// secure makes sure that packs are in their store, and not in quarantine.
func (s Shelf) secure(store string, packs map[packID]bool) error {
	for id := range packs {
		at, err := s.locate(store, id)
		for home := s.packPath(store, id); err == nil && at != home; {
			if err = revive(at, home); !disk.Gone(err) || disk.Exists(at) == nil {
				break
			}
			at, err = s.locate(store, id) // a collector was quicker
		}
		if disk.Gone(err) {
			return ErrCollected
		} else if err != nil {
			return err
		}
	}
	return nil
}
