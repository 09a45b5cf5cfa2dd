package repo

import (
	"context"
	"sync/atomic"
	"time"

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
	// The node that makes a repository has this long to record that itself, as it knows the user.
	introduceAfter = 2 * time.Second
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
		_ = s.introduce(context.WithoutCancel(ctx), actor) // Introduce makes up for a failure
	}
	return s, err
}

type introduction struct {
	firstAsked atomic.Int64 // uptime
	introduced atomic.Bool  // or it is under way
}

// Introduce gives a repository its first event, in the background, if it was copied in or
// the node that made it has stopped. Whoever watches it calls this at each look.
func (r *Repo) Introduce() {
	r.firstAsked.CompareAndSwap(0, uptime())
	if time.Duration(uptime()-r.firstAsked.Load()) >= introduceAfter && !r.introduced.Swap(true) {
		r.dir.spawn(func() { r.introduced.Store(r.Latest().introduce(r.dir.closing, System) == nil) })
	}
}

// introduce records that the repository was created, unless its ledger knows.
func (s *Snapshot) introduce(ctx context.Context, actor string) error {
	d, name := s.repo.dir, s.Origin()
	if name.Repo == "" || isPurged(s.repo.home) {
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
