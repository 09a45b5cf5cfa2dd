package repo

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
)

// NoTenant names the cluster's own ledger, which is for operators.
const NoTenant = ""

// System is the actor of the changes that no user asked for.
const System = "cairn"

const (
	ledgersFolder = "ledgers"
	clusterLedger = ".cluster" // no tenant's name starts with a dot
	entryPrefix   = "e"
)

// A ledger is a repository of Cairn's own that has only a journal: the events
// of a tenant that belong to none of its repositories, and small entries that
// change too often for the accounts.
func ledgerName(tenant string) Name {
	if tenant == NoTenant {
		tenant = clusterLedger
	}
	return Name{stateFolder, ledgersFolder + "/" + tenant}
}

func isLedger(home string) bool { return strings.HasPrefix(home, stateFolder+"/"+ledgersFolder+"/") }

// Ledger returns a tenant's ledger as it is now, and makes it if there is none.
func (d *Directory) Ledger(ctx context.Context, tenant string) (*Snapshot, error) {
	if tenant != NoTenant && !servable(tenant) {
		return nil, CheckName("tenant", tenant)
	}
	name := ledgerName(tenant)
	s, err := d.Peek(ctx, name)
	if errors.Is(err, ErrNotFound) {
		if err := d.checkLives(ctx, tenant); err != nil {
			return nil, err
		}
		if s, err = d.create(ctx, name); errors.Is(err, ErrExists) {
			return d.Peek(ctx, name)
		}
	}
	return s, err
}

// Entries are a ledger's values, each a JSON document under a key.
type Entries struct{ state *journal.State }

// Entries returns those of a ledger.
func (s *Snapshot) Entries() Entries { return Entries{s.state} }

// Get decodes the entry with a key, and reports whether there is one.
func (es Entries) Get(key string, into any) (bool, error) {
	n, found := es.state.Notes.Get(entryPrefix + key)
	if !found {
		return false, nil
	}
	return true, json.Unmarshal([]byte(n.Text), into)
}

// Keys yields, in order, what follows a prefix in the keys that have it.
func (es Entries) Keys(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range notesUnder(es.state, entryPrefix+prefix) {
			if !yield(rest) {
				return
			}
		}
	}
}

// Tx is a change of a ledger in the making. It reads what it has written.
type Tx struct {
	Entries
	// Now is the time by the file server's clock.
	Now time.Time

	written map[string]*journal.Note
	events  []Event
	err     error
}

// Set stores a value under a key.
func (tx *Tx) Set(key string, value any) {
	data, err := json.Marshal(value)
	tx.err = errors.Join(tx.err, err)
	tx.write(key, &journal.Note{Text: string(data)})
}

// Delete removes the entry with a key.
func (tx *Tx) Delete(key string) { tx.write(key, nil) }

func (tx *Tx) write(key string, n *journal.Note) {
	tx.written[entryPrefix+key] = n
	tx.state.SetNote(entryPrefix+key, n)
}

// Emit adds an event, and returns its sequence number.
func (tx *Tx) Emit(topic, actor string, data any) uint64 {
	encoded, err := json.Marshal(data)
	tx.err = errors.Join(tx.err, err)
	tx.events = append(tx.events, Event{Topic: topic, Actor: actor, Data: encoded})
	return tx.state.Sequence + uint64(len(tx.events))
}

// Transact changes a tenant's ledger in one turn, all or nothing, on whichever
// node. It may run change more than once, even after it has returned an error.
func (d *Directory) Transact(ctx context.Context, tenant string, change func(tx *Tx) error) error {
	s, err := d.Ledger(ctx, tenant)
	if err != nil {
		return err
	}
	return s.repo.submit(ctx, &job{plan: func(t *turn) error {
		tx := &Tx{Entries: Entries{t.state.Fork()}, Now: t.now, written: map[string]*journal.Note{}}
		if err := change(tx); err != nil || tx.err != nil {
			return errors.Join(err, tx.err)
		}
		for key, n := range tx.written {
			t.setNote(key, n)
		}
		t.emit(tx.events...)
		return nil
	}})
}

// Record adds an event about something that is done already to a tenant's ledger, or logs why it cannot.
func (d *Directory) Record(ctx context.Context, tenant, topic, actor string, data any) {
	err := d.Transact(context.WithoutCancel(ctx), tenant, func(tx *Tx) error {
		tx.Emit(topic, actor, data)
		return nil
	})
	if err != nil && d.closing.Err() == nil {
		d.log.Warn("cannot record an event", "topic", topic, "tenant", tenant, "error", err)
	}
}

// Own reports whether a name is that of a repository which no URL reaches: the accounts, a ledger, or one that is deleted.
func (n Name) Own() bool { return n.Tenant == stateFolder }

// Owner returns the tenant whose events a journal holds.
func (n Name) Owner() string {
	if !n.Own() {
		return n.Tenant
	}
	if parts := strings.Split(n.Repo, "/"); len(parts) > 1 && parts[1] != clusterLedger {
		return parts[1]
	}
	return NoTenant
}
