package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const censusTries = 500

// inspect returns the directory at path for reading alone. Unlike Open it
// writes nothing, so it also serves for a backup or a read-only snapshot.
func inspect(path string) (*Directory, error) {
	d, err := newDirectory(path, Options{})
	if err == nil {
		d.close() // so that no turn can be taken
	}
	return d, err
}

// inspectCluster is inspect for a directory that must have a cluster.
func inspectCluster(path, clusterID string) (*Directory, error) {
	d, err := inspect(path)
	if err != nil {
		return nil, err
	}
	return d, d.readCluster(clusterID)
}

// resident is a repository that a census found. Its folder's inode follows it through renames and the trash.
type resident struct {
	tenant, home string
	folder       fs.FileInfo
}

func (r resident) equal(other resident) bool {
	return r.home == other.home && os.SameFile(r.folder, other.folder)
}

// eachResident visits the ledgers, the control repository, and then every tenant's with those
// in its trash. Ledgers hold positions in the others, so in a backup they must be the older.
func (d *Directory) eachResident(ctx context.Context, visit func(resident) error) error {
	own, err := d.ledgers()
	if err != nil {
		return err
	}
	for _, name := range append(own, Control) {
		if folder, err := d.folderAt(name.home()); err == nil {
			if err := visit(resident{stateFolder, name.home(), folder}); err != nil {
				return err
			}
		} else if !disk.Gone(err) {
			return err
		}
	}
	live, err := d.Tenants()
	trashed, trashErr := folders(filepath.Join(d.root, trashFolder), "")
	if err = errors.Join(err, trashErr); err != nil {
		return err
	}
	for _, tenant := range slices.Compact(slices.Sorted(slices.Values(append(live, trashed...)))) {
		residents, err := d.census(ctx, tenant)
		for _, r := range residents {
			if err == nil {
				err = cmp.Or(context.Cause(ctx), visit(r))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// census lists a tenant's repositories as they were at one moment. A single
// listing could miss one that is on its way between two names or folders.
func (d *Directory) census(ctx context.Context, tenant string) ([]resident, error) {
	var earlier []resident
	var earlierStamps map[string]disk.Stamp
	for try := range censusTries {
		residents, stamps, err := d.listResidents(tenant)
		if err != nil && !disk.Gone(err) {
			return nil, err
		}
		if err == nil && maps.Equal(stamps, earlierStamps) && slices.EqualFunc(residents, earlier, resident.equal) {
			return residents, nil
		}
		if earlier, earlierStamps = residents, stamps; try%2 == 1 {
			time.Sleep(time.Millisecond)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return nil, fmt.Errorf("the repositories of %s are made or renamed faster than they can be listed: try again", tenant)
}

func (d *Directory) listResidents(tenant string) (residents []resident, stamps map[string]disk.Stamp, err error) {
	stamps = map[string]disk.Stamp{}
	for _, dir := range []string{stateFolder, trashFolder} {
		if err := disk.Revalidate(filepath.Join(d.root, dir)); err != nil && !disk.Gone(err) {
			return nil, nil, err
		}
	}
	for _, parent := range []string{tenant, trashFolder + tenant} {
		names, err := folders(filepath.Join(d.root, parent), ".git")
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			home := parent + "/" + name + ".git"
			folder, err := os.Lstat(filepath.Join(d.root, home))
			if err != nil {
				return nil, nil, err
			}
			residents = append(residents, resident{tenant, home, folder})
		}
		if stamps[parent], err = disk.StampAt(filepath.Join(d.root, parent)); err != nil {
			return nil, nil, err
		}
	}
	return residents, stamps, nil
}

func (d *Directory) folderAt(home string) (fs.FileInfo, error) {
	path := filepath.Join(d.root, home)
	if err := disk.Revalidate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return os.Lstat(path)
}

// locate returns the home that a repository has now, or "" if it has been purged.
func (d *Directory) locate(ctx context.Context, r resident) (string, error) {
	if folder, err := d.folderAt(r.home); err == nil && os.SameFile(folder, r.folder) {
		return r.home, nil
	}
	residents, err := d.census(ctx, r.tenant)
	for _, now := range residents {
		if os.SameFile(now.folder, r.folder) {
			return now.home, nil
		}
	}
	return "", err
}
