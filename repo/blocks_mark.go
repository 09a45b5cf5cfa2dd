package repo

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// markBlocks reads all tenants' records, since a repository that was copied by hand still uses the blocks of its first.
// It fails if a damaged record may need one of some packs.
func (d *Directory) markBlocks(ctx context.Context, packs []lfs.Pack) (lfs.Marks, error) {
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
			if _, err := markFolder(ctx, marks, filepath.Join(d.ScratchDir(), entry.Name()), nil); err != nil && !disk.Gone(err) {
				return nil, err
			}
		}
	}
	return marks, d.eachResident(ctx, func(r resident) error {
		own := lfs.Marks{}
		damage, err := d.markResident(ctx, own, r)
		if maps.Copy(marks, own); damage == nil || err != nil {
			return err
		}
		terms, err := d.Terms(ctx, r.tenant)
		// Nothing says in which store its blocks are, so it is taken to be one that its repository or its tenant uses.
		doubtful := append(own.Stores(), sharedPrefix+terms.Domain, d.domainOf(r.tenant, Terms{TenantID: terms.TenantID}))
		if slices.ContainsFunc(packs, func(p lfs.Pack) bool { return slices.Contains(doubtful, p.Store) }) {
			return &Error{ErrDamaged, fmt.Sprintf("A record of %s cannot be read, so it is not known which blocks it needs. Run cairn verify.", r.home), damage}
		}
		return err
	})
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

func (d *Directory) markResident(ctx context.Context, marks lfs.Marks, r resident) (damage, _ error) {
	if r.tenant == stateFolder {
		return nil, nil
	}
	for range verifyTries {
		home, err := d.locate(ctx, r)
		if home == "" {
			return nil, err
		}
		if damage, err := markFolder(ctx, marks, filepath.Join(d.root, home), r.folder); !disk.Gone(err) {
			return damage, err
		}
	}
	return nil, Errorf(ErrBusy, "%s is renamed faster than it can be opened. Try again.", r.home)
}

// markFolder follows a repository through renames once it has opened it. If one is expected, any other counts as gone.
func markFolder(ctx context.Context, marks lfs.Marks, path string, expected fs.FileInfo) (damage, _ error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if folder, err := root.Stat("."); err != nil {
		return nil, err
	} else if expected != nil && !os.SameFile(folder, expected) {
		return nil, fs.ErrNotExist
	}
	return marks.Mark(ctx, root.FS())
}
