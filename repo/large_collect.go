package repo

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/mount"
)

// CollectBlocks puts into quarantine the packs of blocks that no repository in the directory at
// path needs, and deletes those that have been there for longer than window. Nodes may keep running.
func CollectBlocks(ctx context.Context, path, clusterID string, window time.Duration) (quarantined, deleted lfs.Tally, err error) {
	if err := mount.Check(path); err != nil {
		return quarantined, deleted, err
	}
	d, err := inspectCluster(path, clusterID)
	if err != nil {
		return quarantined, deleted, err
	}
	defer d.Close()
	c := lfs.Collector{Stores: d.StatePath(blocksFolder), Mark: d.markBlocks}
	if err := c.Quarantine(ctx, time.Now()); err != nil {
		return quarantined, deleted, err
	}
	return c.Review(ctx, time.Now().Add(-window))
}

// markBlocks reads all tenants' records, since a repository that was copied by hand still uses the blocks of its first.
func (d *Directory) markBlocks(ctx context.Context) (lfs.Marks, error) {
	marks := lfs.Marks{}
	// Imports come first: each is made in the scratch folder, and moves from there to its tenant.
	entries, err := disk.List(d.ScratchDir())
	if err != nil && !disk.Gone(err) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			if err := markFolder(ctx, marks, filepath.Join(d.ScratchDir(), entry.Name()), nil); err != nil && !disk.Gone(err) {
				return nil, err
			}
		}
	}
	return marks, d.eachResident(ctx, func(r resident) error {
		for range verifyTries {
			home, err := d.locate(ctx, r)
			if home == "" {
				return err
			}
			if err := markFolder(ctx, marks, filepath.Join(d.root, home), r.folder); !disk.Gone(err) {
				return err
			}
		}
		return fmt.Errorf("%s is renamed faster than it can be opened: try again", r.home)
	})
}

// markFolder follows a repository through renames once it has opened it. If one is expected, any other counts as gone.
func markFolder(ctx context.Context, marks lfs.Marks, path string, expected fs.FileInfo) error {
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	if folder, err := root.Stat("."); err != nil {
		return err
	} else if expected != nil && !os.SameFile(folder, expected) {
		return fs.ErrNotExist
	}
	if err := marks.Mark(ctx, root.FS()); err != nil {
		return fmt.Errorf("cannot tell which blocks %s needs, so run cairn verify: %w", path, err)
	}
	return nil
}
