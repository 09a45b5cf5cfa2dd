package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/mount"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	// A backup is this folder, laid out like the directory, and a manifest beside it.
	backupData = "data"
	// The folder has this name until all of it is on disk.
	backupUnfinished = "unfinished"
	// A copy that fails its check is made this many times before the original is blamed.
	backupTries = 3
)

// Backup copies the directory at path into dest, which must be empty or absent.
// The copy has every change that had answered before the call. It takes no lock
// and writes nothing to the directory. The report is that of checking the copy:
// a backup of damaged data is still completed.
func Backup(ctx context.Context, path, dest string, checks Checks) (Report, error) {
	began := time.Now()
	if err := mount.Check(path); err != nil {
		return Report{}, err
	}
	d, err := inspectCluster(path, checks.ClusterID)
	if err != nil {
		return Report{}, err
	}
	defer d.Close()
	if err := makeEmpty(dest); err != nil {
		return Report{}, err
	}
	copied, err := inspect(filepath.Join(dest, backupUnfinished))
	if err == nil {
		err = disk.MkdirScratch(copied.root) // of two backups to one place, one fails here
	}
	if err != nil {
		return Report{}, err
	}
	defer disk.Discard(copied.root)
	defer copied.Close()
	report, err := d.copyTo(ctx, copied, checks.Records)
	if err != nil {
		return report, err
	}
	return report, seal(ctx, dest, manifest{Format: d.cluster.Format, Cluster: d.cluster.ID, Began: began.UTC()})
}

// makeEmpty makes a folder, and refuses one that holds anything or lies in a git directory.
func makeEmpty(path string) error {
	existing, err := mount.Nearest(path)
	if err != nil {
		return err
	}
	for dir := existing; ; dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, stateFolder, clusterFileName)) == nil {
			return fmt.Errorf("%s is in use as a git directory: name a new or empty folder outside it", dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if err := disk.Mkdir(path); err != nil {
		return err
	}
	entries, err := disk.List(path)
	for _, entry := range entries {
		if entry.Name() != "lost+found" {
			return fmt.Errorf("%s is not empty (it has %q): name a new or empty folder", path, entry.Name())
		}
	}
	return err
}

func (d *Directory) copyTo(ctx context.Context, copied *Directory, records RecordCheck) (report Report, err error) {
	// Sign-ins are left out, or a restore would revive those that have ended since.
	leftOut := []string{"tmp", "nodes", "sessions", "trash", ledgersFolder, importsFolder, blocksFolder, filepath.Base(Control.home())}
	err = copyFolder(ctx, d.StatePath(""), copied.StatePath(""), func(c *copier) error {
		return c.tree(".", func(name string) bool { return transient(name) || slices.Contains(leftOut, name) })
	})
	if err == nil {
		err = copied.dropReaped(d)
	}
	if err != nil {
		return report, err
	}
	err = d.eachResident(ctx, func(r resident) error {
		found, err := d.copyResident(ctx, r, copied, records)
		report.add(found)
		return err
	})
	if err != nil {
		return report, err
	}
	report.add(copied.verifyControlExists())
	tenants, err := d.Tenants()
	for _, tenant := range tenants {
		err = errors.Join(err, copied.CreateTenant(tenant))
	}
	return report, err
}

func copyFolder(ctx context.Context, from, to string, do func(*copier) error) error {
	root, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(&copier{ctx: ctx, from: root, to: to})
}

var errMoved = errors.New("the repository has moved")

// copyResident copies a repository, wherever it goes meanwhile, to the home at
// which the census found it. No two have the same one.
func (d *Directory) copyResident(ctx context.Context, r resident, copied *Directory, records RecordCheck) (Report, error) {
	target, failures := filepath.Join(copied.root, r.home), 0
	for range verifyTries {
		if err := disk.RemoveAll(target); err != nil {
			return Report{}, err
		}
		home, err := d.locate(ctx, r)
		if home == "" {
			return Report{}, err
		}
		if err = copyRepository(ctx, filepath.Join(d.root, home), target, r); err == nil {
			err = d.copyBlocks(ctx, copied, r)
		}
		if errors.Is(err, errMoved) || disk.Gone(err) {
			continue
		} else if err != nil {
			return Report{}, fmt.Errorf("copy %s: %w", home, err)
		}
		// A purge empties the folder under the copy, which may look sound all the same.
		if home, err = d.locate(ctx, r); home == "" {
			return Report{}, errors.Join(err, disk.RemoveAll(target))
		}
		report, err := copied.verifyHome(ctx, r.home, records)
		if failures++; err != nil || len(report.Problems) == 0 || failures == backupTries {
			return report, err
		}
	}
	return Report{}, fmt.Errorf("%s is renamed faster than it can be opened: try again", r.home)
}

// copyBlocks copies the packs that a copied repository's large files need. Each was stored before the record that names it.
func (d *Directory) copyBlocks(ctx context.Context, copied *Directory, r resident) error {
	return copyFolder(ctx, d.StatePath(""), copied.StatePath(""), func(c *copier) error {
		shelf := copied.folderOf(r).shelf()
		shelf.Stores = d.StatePath(blocksFolder)
		return shelf.Packs(ctx, func(name string) error { return c.file(filepath.Join(blocksFolder, name)) })
	})
}

func copyRepository(ctx context.Context, path, target string, r resident) error {
	return copyFolder(ctx, path, target, func(c *copier) error {
		if folder, err := c.from.Stat("."); err != nil {
			return err
		} else if !os.SameFile(folder, r.folder) {
			return errMoved
		}
		if err := c.repository(); err != nil {
			return err
		}
		if _, err := c.from.Stat("objects/info/alternates"); err != nil {
			return nil // if it does borrow, the check of the copy finds objects missing
		}
		return copyBorrowed(ctx, path, target)
	})
}

// copyBorrowed gives the copy the objects that the original borrows, so that it stands alone.
func copyBorrowed(ctx context.Context, path, target string) error {
	dirs, err := object.NewStore(filepath.Join(path, "objects"), object.NewCache(0)).Folders()
	if err != nil {
		return nil // the check of the copy names what is missing
	}
	for _, dir := range dirs[1:] {
		err = errors.Join(err, copyFolder(ctx, dir, filepath.Join(target, "objects"), func(c *copier) error {
			return c.objects(".", func(name string) bool { return transient("objects/" + name) })
		}))
	}
	return err
}
