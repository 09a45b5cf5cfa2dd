package repo

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
)

// A repository's own journal cannot hold its first and last event, so its tenant's ledger does.
const (
	TopicRepoCreate = "cairn.content.repo.v1.create"
	TopicRepoPurge  = "cairn.content.repo.v1.purge"
)

const (
	// The ledger has an entry for each repository from the one event to the other, so neither comes twice.
	knownKey = "repo/"
	// A purged repository waits in the scratch folder, with a file that says whose it was, until its event is stored.
	purgedPrefix, purgeFile = "purged-", "cairn/purge.json"
)

// Repository names one in the data of an event.
type Repository struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// CreateAs is Create with an event that names the user.
func (d *Directory) CreateAs(ctx context.Context, name Name, actor string) (*Snapshot, error) {
	s, err := d.Create(ctx, name)
	if err == nil {
		_ = s.Introduce(context.WithoutCancel(ctx), actor) // whoever follows the repository makes up for a failure
	}
	return s, err
}

// Introduce records that the repository was created, unless its ledger knows.
func (s *Snapshot) Introduce(ctx context.Context, actor string) error {
	d, name := s.repo.dir, s.Origin()
	if name.Repo == "" {
		return nil
	}
	ledger, err := d.Ledger(ctx, name.Tenant)
	if err != nil || ledger.Entries().has(knownKey+s.ID()) {
		return err
	}
	return d.Transact(ctx, name.Tenant, func(tx *Tx) error {
		if !tx.has(knownKey+s.ID()) && disk.Exists(s.repo.path) == nil {
			tx.Set(knownKey+s.ID(), true)
			tx.Emit(TopicRepoCreate, actor, Repository{s.ID(), name.Repo})
		}
		return nil
	})
}

func (es Entries) has(key string) bool {
	_, found := es.state.Notes.Get(entryPrefix + key)
	return found
}

type purge struct {
	Repository
	Tenant, Actor string
}

// Purge deletes a repository in the trash for good.
func (d *Directory) Purge(ctx context.Context, tenant, id, actor string) error {
	s, t, err := d.trashed(ctx, tenant, id)
	if err != nil {
		return err
	}
	// A purge is how a full disk is freed, so it goes ahead even if its event cannot be prepared.
	_ = s.Introduce(ctx, System)
	p, path := purge{Repository{s.ID(), t.Name}, tenant, actor}, filepath.Join(s.repo.path, purgeFile)
	note, _ := json.Marshal(p) // strings always encode
	disk.Discard(path)
	_ = disk.Publish(d.ScratchDir(), path, note)

	doomed := filepath.Join(d.ScratchDir(), purgedPrefix+disk.UniqueName())
	if err := errors.Join(disk.Rename(s.repo.path, doomed), disk.SyncDir(filepath.Dir(s.repo.path)), disk.SyncDir(d.ScratchDir())); err != nil {
		return err
	}
	d.forget(s.repo)
	disk.Discard(filepath.Join(doomed, "objects"))
	d.finishPurge(context.WithoutCancel(ctx), doomed, p)
	return nil
}

func (d *Directory) finishPurge(ctx context.Context, doomed string, p purge) {
	err := d.Transact(ctx, p.Tenant, func(tx *Tx) error {
		if tx.has(knownKey + p.ID) {
			tx.Delete(knownKey + p.ID)
			tx.Emit(TopicRepoPurge, p.Actor, p.Repository)
		}
		return nil
	})
	if err == nil {
		disk.Discard(doomed)
	}
}

// finishPurges completes those that a node stopped in the middle of.
func (d *Directory) finishPurges() {
	entries, _ := disk.List(d.ScratchDir()) // the next round tries again
	for _, entry := range entries {
		if doomed := filepath.Join(d.ScratchDir(), entry.Name()); strings.HasPrefix(entry.Name(), purgedPrefix) {
			var p purge
			if note, err := disk.Read(filepath.Join(doomed, purgeFile)); err == nil && json.Unmarshal(note, &p) == nil {
				d.finishPurge(d.closing, doomed, p)
			}
		}
	}
}
