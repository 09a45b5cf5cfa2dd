package lfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Uploads never wait for a collector. It deletes only a pack that was in quarantine
// before it read the records; an upload links its record and then looks for its
// packs. So one of them sees the other, and brings the pack back.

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
		m.add(r)
		return nil
	})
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
		t.Packs, t.Bytes = t.Packs+1, t.Bytes+p.size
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
				p.Receipt = filepath.Base(filepath.Dir(path))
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

// Quarantine moves packs into the folders of a receipt. There they are still read.
func (s Stores) Quarantine(ctx context.Context, packs []Pack, receipt string) (err error) {
	made := map[string]string{} // by store
	for _, p := range packs {
		if made[p.Store] == "" {
			made[p.Store] = filepath.Join(string(s), p.Store, quarantineFolder, receipt)
			if err := disk.Mkdir(made[p.Store]); err != nil {
				return err
			}
		}
		if err := disk.Rename(p.path, filepath.Join(made[p.Store], p.id)); err != nil && !disk.Gone(err) {
			return err
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	for store, folder := range made {
		if flushErr := disk.SyncDir(folder); !disk.Gone(flushErr) {
			err = errors.Join(err, flushErr)
		}
		err = errors.Join(err, s.dropHints(ctx, store))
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
