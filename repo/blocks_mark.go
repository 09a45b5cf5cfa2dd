package repo

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// markBlocks reads all tenants' records, since a repository that was copied by hand still uses the blocks of its first.
func (d *Directory) markBlocks(ctx context.Context) (lfs.Marks, error) {
	marks := lfs.Marks{}
	// Uploads and imports come first: each is made in the scratch folder, and moves from there to its tenant.
	uploads, err := d.unfinishedUploads()
	if err != nil {
		return nil, err
	}
	for _, u := range uploads {
		marks.MarkDraft(u.step.Progress)
	}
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
	return marks, d.eachResident(ctx, func(r resident) error { return d.markResident(ctx, marks, r) })
}

// unfinishedUploads passes over one that cannot be read. If that loses a pack, it is refused when it is saved.
func (d *Directory) unfinishedUploads() (uploads []*Upload, err error) {
	entries, err := disk.List(d.ScratchDir())
	for _, entry := range entries {
		id, ok := strings.CutPrefix(entry.Name(), uploadPrefix)
		u := &Upload{ID: id, repo: &Repo{dir: d}}
		for try := 0; ok && try < stepTries; try++ {
			if u.load() == nil {
				uploads = append(uploads, u)
				break
			}
		}
	}
	return uploads, err
}

func (d *Directory) markResident(ctx context.Context, marks lfs.Marks, r resident) error {
	if r.tenant == stateFolder {
		return nil
	}
	for range verifyTries {
		home, err := d.locate(ctx, r)
		if home == "" {
			return err
		}
		if err := markFolder(ctx, marks, filepath.Join(d.root, home), r.folder); !disk.Gone(err) {
			return err
		}
	}
	return Errorf(ErrBusy, "%s is renamed faster than it can be opened. Try again.", r.home)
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
		return cmp.Or(context.Cause(ctx), error(&Error{ErrDamaged, fmt.Sprintf("A record of %s/%s cannot be read, so it is not known which blocks it needs. Run cairn verify.",
			filepath.Base(filepath.Dir(path)), filepath.Base(path)), err}))
	}
	return nil
}
