package repo

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

const (
	firstBranch = "main"
	bareConfig  = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n\tfsync = objects,reference\n"
)

// folders returns the sorted names, less a suffix, of the real folders in dir that can be served.
func folders(dir, suffix string) ([]string, error) {
	entries, err := disk.List(dir)
	if err != nil && !disk.Gone(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && entry.IsDir() && servable(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Tenants lists the folders that can hold repositories.
func (d *Directory) Tenants() ([]string, error) { return folders(d.root, "") }

// HasTenant reports whether a tenant has a folder.
func (d *Directory) HasTenant(tenant string) (bool, error) {
	if !servable(tenant) {
		return false, nil
	}
	return disk.IsFolder(filepath.Join(d.root, tenant))
}

// NameIsFree reports whether nothing in the directory stands in the way of a new tenant's folder.
func (d *Directory) NameIsFree(tenant string) bool {
	return disk.Revalidate(d.root) == nil && disk.Gone(disk.Exists(filepath.Join(d.root, tenant)))
}

// CreateTenant makes a tenant's folder, unless it has one.
func (d *Directory) CreateTenant(tenant string) error {
	if !servable(tenant) {
		return CheckName("tenant", tenant)
	}
	if path := filepath.Join(d.root, tenant); disk.MkdirScratch(path) == nil {
		disk.NoteFolder(path)
		return disk.SyncDir(d.root)
	} else if err := disk.Mkdir(path); err != nil {
		return err
	}
	if ok, err := d.HasTenant(tenant); err != nil || ok {
		return err
	}
	return Errorf(ErrExists, "The git directory has a file or link named %q. Choose another name.", tenant)
}

// Repos lists a tenant's repositories.
func (d *Directory) Repos(tenant string) ([]Name, error) {
	if ok, err := d.HasTenant(tenant); !ok {
		return nil, err
	}
	found, err := folders(filepath.Join(d.root, tenant), ".git")
	names := make([]Name, len(found))
	for i, repo := range found {
		names[i] = Name{tenant, repo}
	}
	return names, err
}

// Create makes an empty repository.
func (d *Directory) Create(ctx context.Context, name Name) (*Snapshot, error) {
	if name != Control {
		if err := CheckName("repository", name.Repo); err != nil {
			return nil, err
		}
		if err := d.checkLives(ctx, name.Tenant); err != nil {
			return nil, err
		}
		if err := d.CreateTenant(name.Tenant); err != nil {
			return nil, err
		}
	}
	return d.create(ctx, name)
}

func (d *Directory) create(ctx context.Context, name Name) (*Snapshot, error) {
	scratch := d.scratchPath()
	defer disk.Discard(scratch)
	err := makeBare(scratch, firstBranch)
	if err == nil {
		err = d.place(scratch, name.home())
	}
	if err != nil {
		return nil, err
	}
	return d.afterMove(ctx, name.home())
}

// makeBare makes a flushed, empty repository whose HEAD names a branch.
func makeBare(path, branch string) error {
	for _, dir := range []string{"objects/pack", "refs/heads", "refs/tags"} {
		if err := disk.Mkdir(filepath.Join(path, dir)); err != nil {
			return err
		}
	}
	return errors.Join(
		disk.Write(filepath.Join(path, "HEAD"), refs.HeadText(branch)),
		disk.Write(filepath.Join(path, "config"), []byte(bareConfig)),
		disk.SyncDir(path),
	)
}

// place moves a repository's folder to a home that must be free.
func (d *Directory) place(from, home string) error {
	to := filepath.Join(d.root, home)
	if err := disk.Rename(from, to); err != nil {
		if d.checkFree(home) != nil || errors.Is(err, fs.ErrExist) {
			return taken(home)
		}
		return err
	}
	disk.NoteFolder(to)
	if err := errors.Join(disk.SyncDir(filepath.Dir(to)), disk.SyncDir(filepath.Dir(from))); err != nil {
		return outcomeUnknown(err)
	}
	return nil
}

func (d *Directory) checkFree(home string) error {
	path := filepath.Join(d.root, home)
	if disk.Revalidate(filepath.Dir(path)) == nil && disk.Exists(path) == nil {
		return taken(home)
	}
	return nil
}

func taken(home string) error {
	return Errorf(ErrExists, "There is a repository named %q already. Choose another name.", nameAt(home).Repo)
}

// afterMove opens a repository that has just been put at home, which completes its journal.
func (d *Directory) afterMove(ctx context.Context, home string) (*Snapshot, error) {
	s, err := d.snapshotAt(ctx, home)
	if err != nil {
		return nil, outcomeUnknown(err)
	}
	return s, nil
}

// Rename gives a repository another name in its tenant. Its id, events and locks stay.
func (d *Directory) Rename(ctx context.Context, name Name, to, actor string) (*Snapshot, error) {
	s, err := d.Snapshot(ctx, name)
	if err != nil || to == name.Repo {
		return s, err
	}
	if err := CheckName("repository", to); err != nil {
		return nil, err
	}
	return s.repo.relocate(ctx, Name{name.Tenant, to}.home(), actor)
}

// relocate records where the repository is going, and moves it there in the same turn.
func (r *Repo) relocate(ctx context.Context, home, actor string) (*Snapshot, error) {
	d := r.dir
	if err := disk.Mkdir(filepath.Dir(filepath.Join(d.root, home))); err != nil {
		return nil, err
	}
	err := r.submit(ctx, &job{
		plan: func(t *turn) error {
			if err := d.checkFree(home); err != nil {
				return err
			}
			if inTrash(home) {
				if err := t.refuseHeld(AllBranches, "", party{user: actor}); err != nil {
					return err
				}
			}
			identity := t.state.Identity
			identity.Move = &journal.Move{From: r.home, To: home, Actor: actor, Time: t.now}
			t.setIdentity(identity)
			return nil
		},
		finally: func() error { return d.place(r.path, home) },
	})
	if err != nil {
		return nil, err
	}
	d.forget(r)
	d.announce(r.name, 0)
	return d.afterMove(ctx, home)
}
