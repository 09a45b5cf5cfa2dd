package lfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Uploads never wait for a collector. It deletes only a pack that was in quarantine
// before it read the records; an upload links its record and then looks for its
// packs. So one of them sees the other, and brings the pack back.

// Marks holds the packs that records need, by their names under Stores.
type Marks map[string]bool

// Mark adds the packs that a repository needs. It goes on past a damaged record, and returns what is wrong with that.
func (m Marks) Mark(ctx context.Context, repository fs.FS) (damage, err error) {
	err = each(ctx, repository, recordFolder, recordName, func(_ OID, name string) error {
		data, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		if r, err := decodeRecord(data); err != nil {
			damage = fmt.Errorf("%s: %w", name, err)
		} else {
			m.add(r)
		}
		return nil
	})
	return damage, err
}

// MarkDraft adds the packs that an unfinished object relies on.
func (m Marks) MarkDraft(p Progress) { m.add(&p.Record) }

func (m Marks) add(r *record) {
	for id := range r.packs() {
		m[packName(r.Store, id)] = true
	}
}

// Stores returns the stores that the marked packs belong to, sorted.
func (m Marks) Stores() []string {
	var stores []string
	for name := range m {
		stores = append(stores, filepath.Dir(filepath.Dir(filepath.Dir(name))))
	}
	slices.Sort(stores)
	return slices.Compact(stores)
}

// Has reports whether a pack is marked, wherever it lies.
func (m Marks) Has(p Pack) bool { return m[p.name()] }

// Tally counts packs.
type Tally struct {
	Packs int   `json:"packs"`
	Bytes int64 `json:"bytes"`
}

// Add counts more packs.
func (t *Tally) Add(packs ...Pack) {
	for _, p := range packs {
		if !p.held {
			t.Packs, t.Bytes = t.Packs+1, t.Bytes+p.size
		}
	}
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally { return Tally{t.Packs + other.Packs, t.Bytes + other.Bytes} }

// Pack is one that was found in a store or in its quarantine.
type Pack struct {
	Store string
	// Receipt names its folder in quarantine, and is empty for a pack that is not there.
	Receipt string

	id, path string
	size     int64
	held     bool // this is its second name, which is not counted
}

func (p Pack) name() string { return filepath.Join(p.Store, packFolder, p.id[:2], p.id) }

// Stores is the folder that holds all stores.
type Stores string

// files visits what lies two levels under a folder of a store.
func (s Stores) files(ctx context.Context, store, folder string, visit func(path string, entry fs.DirEntry) error) error {
	top := filepath.Join(string(s), store, folder)
	if err := disk.Revalidate(filepath.Dir(top)); err != nil && !disk.Gone(err) {
		return err
	}
	return eachEntry(ctx, top, fs.ModeDir, func(path string, _ fs.DirEntry) error { return eachEntry(ctx, path, 0, visit) })
}

func eachEntry(ctx context.Context, folder string, kind fs.FileMode, visit func(path string, entry fs.DirEntry) error) error {
	entries, err := disk.List(folder)
	if disk.Gone(err) {
		return nil
	}
	for _, entry := range entries {
		if err == nil && entry.Type() == kind {
			if err = errors.Join(visit(filepath.Join(folder, entry.Name()), entry), context.Cause(ctx)); disk.Gone(err) {
				err = nil
			}
		}
	}
	return err
}

func (s Stores) list(ctx context.Context, folder string, stores []string) (found []Pack, err error) {
	for _, store := range stores {
		err := s.files(ctx, store, folder, func(path string, entry fs.DirEntry) error {
			info, err := entry.Info()
			if err != nil || len(entry.Name()) != 2*len(packID{}) {
				return err
			}
			p := Pack{Store: store, id: entry.Name(), path: path, size: info.Size()}
			if folder == quarantineFolder {
				p.Receipt, p.held = strings.CutSuffix(filepath.Base(filepath.Dir(path)), heldSuffix)
			}
			found = append(found, p)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Stored lists the packs of some stores, but for those in quarantine.
func (s Stores) Stored(ctx context.Context, stores ...string) ([]Pack, error) {
	return s.list(ctx, packFolder, stores)
}

// Quarantined lists the packs that some stores have in quarantine.
func (s Stores) Quarantined(ctx context.Context, stores ...string) ([]Pack, error) {
	return s.list(ctx, quarantineFolder, stores)
}

// A power cut may keep one half of a rename between two folders. So while a pack moves,
// it has a second name in a folder of the quarantine that ends like this.
const heldSuffix = ".held"

// Quarantine moves packs into the folders of a receipt. There they are still read.
func (s Stores) Quarantine(ctx context.Context, packs []Pack, receipt string) error {
	byStore := map[string][]Pack{}
	for _, p := range packs {
		byStore[p.Store] = append(byStore[p.Store], p)
	}
	for store, packs := range byStore {
		folder := filepath.Join(string(s), store, quarantineFolder, receipt)
		if err := gather(ctx, packs, folder+heldSuffix, disk.Link); err != nil {
			return err
		}
		if err := gather(ctx, packs, folder, disk.Rename); err != nil {
			return err
		}
		if err := errors.Join(disk.RemoveAll(folder+heldSuffix), s.dropHints(ctx, store)); err != nil {
			return err
		}
	}
	return nil
}

// gather durably puts into a folder those of some packs that are still there.
func gather(ctx context.Context, packs []Pack, folder string, put func(from, to string) error) error {
	err := disk.Mkdir(folder)
	for _, p := range packs {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if err = put(p.path, filepath.Join(folder, p.id)); disk.Gone(err) {
			err = nil
		}
	}
	if err = cmp.Or(err, disk.SyncDir(folder)); disk.Gone(err) {
		return nil
	}
	return err
}

// dropHints deletes those that lead to a pack which has left. They would keep new ones from being made.
func (s Stores) dropHints(ctx context.Context, store string) error {
	return s.files(ctx, store, hintFolder, func(path string, _ fs.DirEntry) error {
		r, err := readRecord(path)
		if err != nil {
			return disk.Remove(path)
		}
		for id := range r.packs() {
			if disk.Gone(disk.Exists(filepath.Join(string(s), packName(r.Store, id)))) {
				return disk.Remove(path)
			}
		}
		return nil
	})
}

// Release empties the quarantine of some packs: it deletes those that are doomed, and brings the others back.
// What dooms a pack must have been read after the packs were listed, or a record could come between.
func (s Stores) Release(ctx context.Context, packs []Pack, doomed func(Pack) bool) (restored, deleted Tally, err error) {
	for _, p := range packs {
		tally := &deleted
		if !doomed(p) {
			tally, err = &restored, revive(p.path, filepath.Join(string(s), p.name()))
		}
		if err == nil {
			err = disk.Remove(p.path)
		}
		if err == nil {
			tally.Add(p)
		} else if !disk.Gone(err) {
			return restored, deleted, err
		}
		_ = disk.RemoveDir(filepath.Dir(p.path)) // it goes with its last pack
		if err = context.Cause(ctx); err != nil {
			break
		}
	}
	return restored, deleted, err
}

// Prune removes a store that takes no more blocks, unless it still has packs.
func (s Stores) Prune(ctx context.Context, store string) error {
	root := filepath.Join(string(s), store)
	err := disk.RemoveAll(filepath.Join(root, hintFolder))
	for _, folder := range []string{filepath.Join(root, packFolder), filepath.Join(root, quarantineFolder), root} {
		err = errors.Join(err, eachEntry(ctx, folder, fs.ModeDir, func(path string, _ fs.DirEntry) error {
			_ = disk.RemoveDir(path) // one that is not empty stays
			return nil
		}))
	}
	_ = disk.RemoveDir(root)
	return err
}
