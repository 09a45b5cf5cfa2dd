package repo

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	// A purged repository's journal waits here for those who have not read all of it.
	purgedFolder = stateFolder + "/purged/"
	// purgeFile names the user who purged it, for the event.
	purgeFile = "purge.json"
	reapEvery = 30 * time.Second
)

func isPurged(home string) bool { return strings.HasPrefix(home, purgedFolder) }

func purgedName(tenant, id string) Name { return nameAt(purgedFolder + Name{tenant, id}.home()) }

// Awaited reports whether a durable reader has yet to get some of a journal's events.
type Awaited func(ctx context.Context, journal *Snapshot) (bool, error)

// Purge deletes a repository in the trash for good, but for its journal, which is left to Reap.
func (d *Directory) Purge(ctx context.Context, tenant, id, actor string) error {
	s, _, err := d.trashed(ctx, tenant, id)
	if err != nil {
		return err
	}
	// A purge is how a full disk is freed, so it goes ahead even if its event cannot be prepared.
	_ = s.introduce(ctx, System)
	notePath := filepath.Join(s.repo.path, "cairn", purgeFile)
	note, _ := json.Marshal(actor) // a string always encodes
	disk.Discard(notePath)
	_ = disk.Publish(d.ScratchDir(), notePath, note)

	name := purgedName(tenant, id)
	if err := disk.Mkdir(filepath.Join(d.root, purgedFolder, tenant)); err != nil {
		return err
	}
	if err := d.place(s.repo.path, name.home()); err != nil {
		return err
	}
	d.forget(s.repo)
	d.announce(name, 0)
	d.announce(s.repo.name, 0)
	_, _ = d.finishPurge(context.WithoutCancel(ctx), name) // or else Reap does
	return nil
}

// finishPurge deletes all but the journal, and records the event. Any node may do so, any number of times.
func (d *Directory) finishPurge(ctx context.Context, name Name) (*Snapshot, error) {
	path := filepath.Join(d.root, name.home())
	for _, dir := range []string{path, filepath.Join(path, "cairn")} {
		entries, _ := disk.List(dir) // what stays goes with the journal
		for _, entry := range entries {
			if kept := entry.Name(); kept != "cairn" && kept != "journal" && kept != purgeFile {
				disk.Discard(filepath.Join(dir, entry.Name()))
			}
		}
	}
	s, err := d.Peek(ctx, name)
	if err != nil {
		return nil, err
	}
	ledger, err := d.Ledger(ctx, name.Owner())
	if err != nil || !ledger.Entries().has(knownKey+s.ID()) {
		return s, err
	}
	actor := System
	if note, err := disk.Read(filepath.Join(path, "cairn", purgeFile)); err == nil {
		_ = json.Unmarshal(note, &actor) // it was published whole
	}
	return s, d.Transact(ctx, name.Owner(), func(tx *Tx) error {
		if tx.has(knownKey + s.ID()) {
			tx.Delete(knownKey + s.ID())
			tx.Emit(TopicRepoPurge, actor, Repository{s.ID(), s.Origin().Repo})
		}
		return nil
	})
}

func (d *Directory) purged(tenant string) (names []Name, err error) {
	ids, err := d.ownFolders(purgedFolder, tenant, ".git")
	for _, id := range ids {
		names = append(names, purgedName(tenant, id))
	}
	return names, err
}

func (d *Directory) allPurged() (all []Name, err error) {
	tenants, err := d.ownFolders(purgedFolder, "", "")
	for _, tenant := range tenants {
		names, listErr := d.purged(tenant)
		all, err = append(all, names...), errors.Join(err, listErr)
	}
	return all, err
}

// KeepReaping calls Reap now and then until ctx ends.
func (d *Directory) KeepReaping(ctx context.Context, readers ...Awaited) {
	Repeat(ctx, reapEvery, func() {
		if err := d.Reap(ctx, readers...); err != nil && ctx.Err() == nil {
			d.log.Warn("cannot finish purging a repository", "error", err)
		}
	})
}

// Reap completes the purges that a node stopped in the middle of, and deletes the journals that no reader awaits.
func (d *Directory) Reap(ctx context.Context, readers ...Awaited) error {
	names, err := d.allPurged()
	for _, name := range names {
		if failure := d.reap(ctx, name, readers); !errors.Is(failure, ErrNotFound) && !disk.Gone(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (d *Directory) reap(ctx context.Context, name Name, readers []Awaited) error {
	s, err := d.finishPurge(ctx, name)
	if err != nil {
		return err
	}
	for _, awaits := range readers {
		if waiting, err := awaits(ctx, s); waiting || err != nil {
			return err
		}
	}
	doomed := d.scratchPath() // so that nobody sees half a journal
	defer disk.Discard(doomed)
	if err := errors.Join(disk.Rename(s.repo.path, doomed), disk.SyncDir(filepath.Dir(s.repo.path))); err != nil {
		return err
	}
	d.forget(s.repo)
	d.announce(name, 0)
	return nil
}

// dropReaped removes from a backup the journals that went while they were copied, and so may be incomplete.
func (d *Directory) dropReaped(original *Directory) error {
	names, err := d.allPurged()
	for _, name := range names {
		if _, missing := original.folderAt(name.home()); disk.Gone(missing) {
			err = errors.Join(err, disk.RemoveAll(filepath.Join(d.root, name.home())))
		}
	}
	return err
}
