package lfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
)

// A store has no index of its blocks, which would grow with it. It has hints: a
// few of each object's blocks lend their hash as a second name to its record.
// An upload that meets one of them learns all the blocks of that object. Hints
// may be lost or stale: that only stores some blocks twice.
const (
	// Every second one of an object's first blocks is a hint, and leads to the latest object that has it.
	leadingBlocks = 12
	// Further on, one in this many is, chosen by its hash.
	hintEvery = 128

	hintsAtOnce = 8
)

func seeksHint(position int, hash uint64) bool {
	return position < 2*leadingBlocks || hash%hintEvery == 0
}

func (s Shelf) hintPath(store string, hash uint64) string {
	name := fmt.Sprintf("%016x", hash)
	return filepath.Join(s.Stores, store, hintFolder, name[:1], name)
}

// hinted returns the blocks of an object that has, or had, a block with this hash.
func (s Shelf) hinted(store string, hash uint64) []block {
	path := s.hintPath(store, hash)
	if disk.Remote.Load() && !s.revalidate(filepath.Dir(path)) {
		return nil
	}
	if r, err := readRecord(path); err == nil && r.Store == store {
		return r.Blocks
	}
	return nil
}

// revalidate reports whether a folder of the stores exists, whatever an NFS client remembers of it and its parents.
func (s Shelf) revalidate(folder string) bool {
	return disk.Revalidate(folder) == nil ||
		len(folder) >= len(s.Stores) && s.revalidate(filepath.Dir(folder)) && disk.Revalidate(folder) == nil
}

// hint gives the record at path its hints. They are not flushed.
func (s Shelf) hint(r *record, path string) {
	var group errgroup.Group
	group.SetLimit(hintsAtOnce)
	done := map[uint64]bool{}
	for i, b := range r.Blocks {
		leading := i < leadingBlocks && i%2 == 0
		if done[b.Hash] || !leading && b.Hash%hintEvery != 0 {
			continue
		}
		done[b.Hash] = true
		group.Go(func() error {
			name := s.hintPath(r.Store, b.Hash)
			err := disk.Link(path, name)
			if disk.Gone(err) && disk.Mkdir(filepath.Dir(name)) == nil {
				err = disk.Link(path, name)
			}
			if errors.Is(err, fs.ErrExist) && leading {
				err = replace(path, name)
			}
			return err
		})
	}
	_ = group.Wait() // the object is whole without them
}
