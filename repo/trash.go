package repo

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const trashFolder = stateFolder + "/trash/"

// Trashed is a deleted repository. It stays whole until it is restored or purged.
type Trashed struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Deleted   time.Time `json:"deleted"`
	DeletedBy string    `json:"deleted_by"`
}

func inTrash(home string) bool { return strings.HasPrefix(home, trashFolder) }

func trashHome(tenant, id string) string { return trashFolder + Name{tenant, id}.home() }

// Delete moves a repository to its tenant's trash, unless another user holds a lock in it.
func (d *Directory) Delete(ctx context.Context, name Name, actor string) error {
	s, err := d.Snapshot(ctx, name)
	if err == nil { // now, since the purge may have to free a full disk
		err = disk.Mkdir(filepath.Join(d.root, purgedFolder, name.Tenant))
	}
	if err == nil {
		_, err = s.repo.relocate(ctx, trashHome(name.Tenant, s.ID()), actor)
	}
	return err
}

func (d *Directory) trashed(ctx context.Context, tenant, id string) (*Snapshot, Trashed, error) {
	missing := Errorf(ErrNotFound, "The trash has no repository with the id %.80q.", id)
	if !servable(tenant) || !servable(id) {
		return nil, Trashed{}, missing
	}
	s, err := d.snapshotAt(ctx, trashHome(tenant, id))
	if errors.Is(err, ErrNotFound) {
		err = missing
	}
	if err != nil {
		return nil, Trashed{}, err
	}
	return s, s.asTrashed(), nil
}

func (s *Snapshot) asTrashed() Trashed {
	id := path.Base(s.repo.name.Repo)
	t := Trashed{ID: id, Name: id}
	if move := s.state.Identity.Move; move != nil {
		t.Name, t.Deleted, t.DeletedBy = nameAt(move.From).Repo, move.Time, move.Actor
		if inTrash(move.From) { // a restore was tried, and failed
			t.Name = nameAt(move.To).Repo
		}
	}
	return t
}

func (d *Directory) trashIDs(tenant string) ([]string, error) {
	return d.ownFolders(trashFolder, tenant, ".git")
}

// ownFolders is folders for a tenant's part of one of Cairn's own, which another node may have just made.
func (d *Directory) ownFolders(parent, tenant, suffix string) ([]string, error) {
	for _, dir := range []string{stateFolder, parent} {
		if err := disk.Revalidate(filepath.Join(d.root, dir)); err != nil && !disk.Gone(err) {
			return nil, err
		}
	}
	return folders(filepath.Join(d.root, parent, tenant), suffix)
}

// Trash lists a tenant's deleted repositories, the latest first.
func (d *Directory) Trash(ctx context.Context, tenant string) ([]Trashed, error) {
	ids, err := d.trashIDs(tenant)
	if err != nil {
		return nil, err
	}
	list := []Trashed{}
	for _, id := range ids {
		if _, t, err := d.trashed(ctx, tenant, id); err == nil {
			list = append(list, t)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(list, func(a, b Trashed) int { return b.Deleted.Compare(a.Deleted) })
	return list, nil
}

// Restore brings a repository back from the trash, under its old name if as is empty.
func (d *Directory) Restore(ctx context.Context, tenant, id, as, actor string) (*Snapshot, error) {
	s, t, err := d.trashed(ctx, tenant, id)
	if err != nil {
		return nil, err
	}
	if as == "" {
		as = t.Name
	} else if err := CheckName("repository", as); err != nil {
		return nil, err
	}
	return s.repo.relocate(ctx, Name{tenant, as}.home(), actor)
}
