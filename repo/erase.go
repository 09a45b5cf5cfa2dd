package repo

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/cairnrepo/cairn/repo/disk"
)

// A Grave is the scratch folder through which a tenant's folders leave the directory.
//
// They are known by the tenant's name, which a new tenant may take. So they go
// only by a rename into the grave, and the name is given up only once that is
// gone. A node that comes late has nowhere to rename to.
type Grave string

func (d *Directory) gravePath(g Grave) string { return filepath.Join(d.ScratchDir(), string(g)) }

// DigGrave makes one under a name never used before.
func (d *Directory) DigGrave() (Grave, error) {
	g := Grave("erase-" + disk.UniqueName())
	return g, disk.Mkdir(d.gravePath(g))
}

// HasGrave reports whether a grave is still there.
func (d *Directory) HasGrave(g Grave) (bool, error) {
	if !servable(string(g)) {
		return false, nil
	}
	err := disk.Listed(d.gravePath(g))
	if disk.Gone(err) {
		return false, nil
	}
	return err == nil, err
}

// FillGrave deletes a grave with all that it holds.
func (d *Directory) FillGrave(g Grave) error {
	if !servable(string(g)) {
		return nil
	}
	if err := disk.RemoveAll(d.gravePath(g)); err != nil {
		return err
	}
	return disk.SyncDir(d.ScratchDir())
}

// Bury moves a tenant's repositories, trash, imports, count and ledger into a grave.
// Any node may do so, any number of times.
func (d *Directory) Bury(tenant string, g Grave) error {
	if !servable(tenant) || !servable(string(g)) {
		return CheckName("tenant", tenant)
	}
	journals, _ := d.Journals(tenant) // a handle that is missed ends at its next use
	for _, path := range []string{
		filepath.Join(d.root, tenant),
		filepath.Join(d.root, trashFolder, tenant),
		filepath.Join(d.root, purgedFolder, tenant),
		d.importsOf(tenant),
		d.quotaPath(tenant, ""),
		filepath.Join(d.root, ledgerName(tenant).home()),
	} {
		err := disk.Listed(path)
		if disk.Gone(err) {
			continue
		}
		if err == nil {
			err = disk.Rename(path, filepath.Join(d.gravePath(g), disk.UniqueName()))
		}
		if err = errors.Join(err, disk.SyncDir(filepath.Dir(path))); err != nil {
			return err
		}
	}
	for _, name := range journals {
		if r := d.held(name.home()); r != nil {
			d.forget(r) // NFS cannot delete a file that this node has open
		}
		d.announce(name, 0)
	}
	return nil
}

// checkLives refuses to make anything for a tenant that is erased, or about to be. Work
// that is late would otherwise leave something for the next tenant of that name.
func (d *Directory) checkLives(ctx context.Context, tenant string) error {
	if tenant == NoTenant || d.registrar.Load() == nil {
		return nil
	}
	terms, err := d.Terms(ctx, tenant)
	lives := !terms.Erasing
	if err == nil && terms.TenantID == "" { // it may be a folder that has just been copied in
		lives, err = d.HasTenant(tenant)
	}
	if err == nil && !lives {
		err = Errorf(ErrNotFound, "There is no tenant %.80q any more.", tenant)
	}
	return err
}
