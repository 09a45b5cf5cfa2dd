package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
)

// Repositories that change under their copy, by stock git or a lock's expiry, are copied this often at most.
const carryRounds = 10

// Carriage copies one tenant from a git directory into another, whose nodes do not serve it yet.
// Every step may be repeated. Ids and epochs stay, so readers of events go on where they were.
type Carriage struct {
	From, To         *Directory
	Tenant, TenantID string
	// Users has the names that users have in To, where those differ.
	Users map[string]string
	// Leaving, unless it is nil, is told of journals before they are copied.
	Leaving func(context.Context, ...*Snapshot) error
	// Copied is told of each repository.
	Copied func(Name)
}

// Repositories freezes the tenant's, and returns once To has a sound copy of each, and no other.
func (c Carriage) Repositories(ctx context.Context) error {
	if err := c.To.CreateTenant(c.Tenant); err != nil {
		return err
	}
	for range carryRounds {
		originals, err := c.From.freeze(ctx, c.Tenant, true)
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(slices.Clone(originals), c.hasCopy)
		if len(lacking) == 0 {
			return c.check(ctx, originals)
		}
		if err := c.leave(ctx, lacking...); err != nil {
			return err
		}
		for _, s := range lacking {
			if err := c.repository(ctx, s.repo.home); err != nil {
				return fmt.Errorf("copy %s: %w", s.repo.home, err)
			}
			c.Copied(s.Origin())
		}
	}
	return Errorf(ErrBusy, "Something keeps changing the repositories of %q in the git directory. Stop that, and run this again.", c.Tenant)
}

func (c Carriage) leave(ctx context.Context, journals ...*Snapshot) error {
	if c.Leaving == nil {
		return nil
	}
	return c.Leaving(ctx, journals...)
}

// Current reports whether the copies still have all that the tenant's repositories do.
func (c Carriage) Current(ctx context.Context) (bool, error) {
	originals, err := c.From.freeze(ctx, c.Tenant, true)
	return err == nil && !slices.ContainsFunc(originals, func(s *Snapshot) bool { return !c.hasCopy(s) }), err
}

func (c Carriage) hasCopy(s *Snapshot) bool {
	_, copied, err := (&Repo{path: filepath.Join(c.To.root, s.repo.home)}).liveJournal()
	if err != nil || copied == nil || copied.Identity.ID != s.ID() || copied.Sequence != s.Sequence() || !frozen(copied) {
		return false
	}
	if mark, _ := copied.Notes.Get(frozenKey); mark.Properties != nil && !maps.Equal(mark.Properties, c.Users) {
		return false // an earlier run has given its users other names
	}
	same := func(state *journal.State) bool {
		return !slices.ContainsFunc(state.Refs.Keys(), func(name string) bool { return refID(copied, name) != refID(s.state, name) })
	}
	return same(copied) && same(s.state)
}

// check removes a copy that is not sound, so that the next run makes it again, and renames the users in the others.
func (c Carriage) check(ctx context.Context, originals []*Snapshot) error {
	copies, err := c.To.census(ctx, c.Tenant)
	if err != nil {
		return err
	}
	inspected, err := inspect(c.To.root)
	if err != nil {
		return err
	}
	defer inspected.Close()
	for _, r := range copies {
		var report Report
		wanted := slices.ContainsFunc(originals, func(s *Snapshot) bool { return s.repo.home == r.home })
		if wanted {
			if report, err = inspected.verifyHome(ctx, r.home, nil); err != nil {
				return err
			}
		}
		if !wanted || len(report.Problems) > 0 {
			err = c.discard(r.home)
		} else {
			err = c.renameUsers(ctx, r.home)
		}
		if len(report.Problems) > 0 {
			p := report.Problems[0]
			err = Errorf(ErrDamaged, "The copy of %s is not sound (%s: %s). Run cairn verify on the old git directory, and then this again.", r.home, p.Path, p.What)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c Carriage) repository(ctx context.Context, home string) error {
	folder, err := c.From.folderAt(home)
	if err != nil {
		return err
	}
	return c.deliver(home, func(staged string) error {
		if err := copyRepository(ctx, filepath.Join(c.From.root, home), staged, resident{c.Tenant, home, folder}); err != nil {
			return err
		}
		if err := c.renameDrafts(filepath.Join(staged, draftsFolder)); err != nil {
			return err
		}
		return CarryBlocks(ctx, c.From.root, c.To.root, staged, c.TenantID)
	})
}

// renameDrafts takes two passes, since one user may get the name that another had.
func (c Carriage) renameDrafts(drafts string) error {
	for pass := range 2 {
		for old, name := range c.Users {
			from, to := filepath.Join(drafts, old), filepath.Join(drafts, "."+old)
			if pass == 1 {
				if from, to = to, filepath.Join(drafts, name); disk.Exists(from) == nil {
					disk.Discard(to) // of someone who has no role in the tenant any more
				}
			}
			if err := disk.Rename(from, to); err != nil && !disk.Gone(err) {
				return err
			}
		}
	}
	return nil
}

// Ledger copies the tenant's ledger, and the journals of purged repositories that are still awaited.
func (c Carriage) Ledger(ctx context.Context) error {
	s, err := c.From.Ledger(ctx, c.Tenant)
	purged, purgedErr := c.From.purged(c.Tenant)
	journals := []*Snapshot{s}
	for _, name := range purged {
		if kept, err := c.From.Peek(ctx, name); err == nil { // otherwise it has just been delivered
			journals = append(journals, kept)
		}
	}
	if err = errors.Join(err, purgedErr); err == nil {
		err = c.leave(ctx, journals...)
	}
	if err == nil {
		err = c.repository(ctx, s.repo.home)
	}
	if err != nil {
		return err
	}
	return c.Folder(ctx, filepath.Join(c.From.root, purgedFolder, c.Tenant))
}

// Folder copies one of the git directory's to the same place in the other, if it is there.
func (c Carriage) Folder(ctx context.Context, path string) error {
	home, err := filepath.Rel(c.From.root, path)
	if err != nil || disk.Gone(disk.Listed(path)) {
		return err
	}
	return c.deliver(home, func(staged string) error {
		return copyFolder(ctx, path, staged, func(c *copier) error { return c.whole(".", transient) })
	})
}

// deliver puts a folder in place of what is at a home, once fill has made it and all of it is on disk.
func (c Carriage) deliver(home string, fill func(staged string) error) error {
	// The name is always the same, so what a crash has left goes with the next run.
	staged, target := filepath.Join(c.To.ScratchDir(), "move-"+c.TenantID), filepath.Join(c.To.root, home)
	defer disk.Discard(staged)
	for _, step := range []func() error{
		func() error { return disk.RemoveAll(staged) },
		func() error { return fill(staged) },
		func() error { return flushTree(staged) },
		func() error { return disk.Mkdir(filepath.Dir(target)) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	err := disk.Rename(staged, target)
	for try := 0; errors.Is(err, fs.ErrExist) && try < carryRounds; try++ { // a node makes a missing ledger anew
		if err = c.discard(home); err == nil {
			err = disk.Rename(staged, target)
		}
	}
	return errors.Join(err, disk.SyncDir(filepath.Dir(target)))
}

func (c Carriage) discard(home string) error {
	aside := c.To.scratchPath()
	if err := disk.Rename(filepath.Join(c.To.root, home), aside); err != nil && !disk.Gone(err) {
		return err
	}
	if r := c.To.held(home); r != nil {
		c.To.forget(r)
	}
	disk.Discard(aside)
	return nil
}

func flushTree(root string) error {
	var paths []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, filepath.Join(root, path))
		return err
	})
	return errors.Join(err, sideBySide(len(paths), func(i int) error { return disk.SyncDir(paths[i]) }))
}
