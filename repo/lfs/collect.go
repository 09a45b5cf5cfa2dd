package lfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Collecting takes no lock. A collector moves a pack into quarantine and then
// reads the records; an upload links its record and then looks for its packs.
// So one of them sees the other, and brings the pack back.

// Marks holds the packs that records need, by their names under Stores.
type Marks map[string]bool

// Mark adds the packs that a repository needs. It fails on a record that it cannot read.
func (m Marks) Mark(ctx context.Context, repository fs.FS) error {
	return each(ctx, repository, recordFolder, recordName, func(_ OID, name string) error {
		data, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		r, err := decodeRecord(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for id := range r.packs() {
			m[packName(r.Store, id)] = true
		}
		return nil
	})
}

// Collector frees the packs that no record needs.
type Collector struct {
	Stores string
	// Mark reads the records of every repository, whichever stores they name.
	Mark func(context.Context) (Marks, error)
}

// Tally counts packs.
type Tally struct {
	Packs int
	Bytes int64
}

func (t *Tally) add(p foundPack) { t.Packs, t.Bytes = t.Packs+1, t.Bytes+p.size }

// foundPack is a pack in a store or in its quarantine.
type foundPack struct {
	store, id, path string
	size            int64
}

func (p foundPack) name() string { return filepath.Join(p.store, packFolder, p.id[:2], p.id) }

// files visits what lies two levels under a folder of each store.
func (c Collector) files(ctx context.Context, folder string, visit func(store, path string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(c.Stores), ".", func(name string, entry fs.DirEntry, err error) error {
		switch parts := strings.Split(name, "/"); {
		case err != nil:
		case len(parts) == 2 && entry.IsDir() && parts[1] != folder:
			return fs.SkipDir
		case len(parts) == 4 && entry.Type().IsRegular():
			err = visit(parts[0], filepath.Join(c.Stores, name), entry)
		}
		if disk.Gone(err) {
			err = nil
		}
		return errors.Join(err, context.Cause(ctx))
	})
}

func (c Collector) packs(ctx context.Context, folder string) (found []foundPack, err error) {
	err = c.files(ctx, folder, func(store, path string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err == nil && len(entry.Name()) == 2*len(packID{}) {
			found = append(found, foundPack{store, entry.Name(), path, info.Size()})
		}
		return err
	})
	return found, err
}

const receiptTime = "20060102T150405Z"

// Quarantine moves the packs that no record needs into a folder that is named
// after the time. There they are still read.
func (c Collector) Quarantine(ctx context.Context, now time.Time) error {
	packs, err := c.packs(ctx, packFolder)
	if err != nil {
		return err
	}
	marks, err := c.Mark(ctx)
	if err != nil {
		return err
	}
	receipt, made := now.UTC().Format(receiptTime)+"-"+disk.UniqueName(), map[string]bool{}
	for _, p := range packs {
		if marks[p.name()] {
			continue
		}
		folder := filepath.Join(c.Stores, p.store, quarantineFolder, receipt)
		if !made[folder] {
			if made[folder], err = true, disk.Mkdir(folder); err != nil {
				return err
			}
		}
		if err := disk.Rename(p.path, filepath.Join(folder, p.id)); err != nil && !disk.Gone(err) {
			return err
		}
	}
	for folder := range made {
		err = errors.Join(err, disk.SyncDir(folder))
	}
	return errors.Join(err, c.dropHints(ctx))
}

// dropHints deletes those that lead to a pack which has left. They would keep new ones from being made.
func (c Collector) dropHints(ctx context.Context) error {
	return c.files(ctx, hintFolder, func(_, path string, _ fs.DirEntry) error {
		r, err := readRecord(path)
		if err != nil {
			return disk.Remove(path)
		}
		for id := range r.packs() {
			if disk.Gone(disk.Exists(filepath.Join(c.Stores, packName(r.Store, id)))) {
				return disk.Remove(path)
			}
		}
		return nil
	})
}

// Review brings back the packs in quarantine that a record needs after all, and
// deletes the others if they came there before a time. It counts those that stay and those that go.
func (c Collector) Review(ctx context.Context, deleteBefore time.Time) (kept, deleted Tally, err error) {
	packs, err := c.packs(ctx, quarantineFolder) // before the marks, or a record could come between
	if err != nil || len(packs) == 0 {
		return kept, deleted, err
	}
	marks, err := c.Mark(ctx)
	if err != nil {
		return kept, deleted, err
	}
	for _, p := range packs {
		stamp, _, _ := strings.Cut(filepath.Base(filepath.Dir(p.path)), "-")
		switch since, timeErr := time.Parse(receiptTime, stamp); {
		case marks[p.name()]:
			err = revive(p.path, filepath.Join(c.Stores, p.name()))
		case timeErr == nil && since.Before(deleteBefore):
			deleted.add(p)
		default:
			kept.add(p)
			continue
		}
		if err == nil {
			err = disk.Remove(p.path)
		}
		if err != nil && !disk.Gone(err) {
			return kept, deleted, err
		}
		_ = disk.RemoveDir(filepath.Dir(p.path)) // it goes with its last pack
	}
	return kept, deleted, nil
}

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
		if home := s.packPath(store, id); err == nil && at != home {
			if err = revive(at, home); disk.Gone(err) { // a review may have been quicker
				_, err = s.locate(store, id)
			}
		}
		if disk.Gone(err) {
			return ErrCollected
		} else if err != nil {
			return err
		}
	}
	return nil
}
