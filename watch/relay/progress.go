package relay

import (
	"context"
	"errors"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

// The entries in the cluster's ledger.
const (
	headKey = "relay/stream"
	markKey = "relay/journal/"
)

const abandonedAfter = 30 * 24 * time.Hour

// head is what is known of the stream as a whole.
type head struct {
	Created int64 `json:"created"`
	// Seen is the sequence number in the stream up to which the marks account for every message.
	Seen uint64 `json:"seen"`
	// Source is that of the sender who has read so far. It differs after a restore.
	Source string `json:"source"`
	// Newest is the last of this cluster's messages, by which a stream that has lost its end is known.
	Newest struct {
		At       uint64 `json:"at"`
		Journal  string `json:"journal"`
		Sequence uint64 `json:"sequence"`
	} `json:"newest"`
}

// mark is how much of one journal the stream has.
type mark struct {
	// Done is the event up to which it has all.
	Done uint64 `json:"done"`
	// At is the sequence number in the stream of the journal's last message.
	At uint64 `json:"at"`
	// Found is the last event that was read back from the stream, and Until the latest time of any.
	// A restored journal uses numbers again, but at later times.
	Found uint64    `json:"found,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// progress is what has landed. The ledger's copy may be behind, and is never ahead.
type progress struct {
	head
	marks map[string]mark

	saved   head
	changed map[string]bool
}

func loadProgress(entries repo.Entries) (*progress, error) {
	p := &progress{marks: map[string]mark{}, changed: map[string]bool{}}
	_, err := entries.Get(headKey, &p.head)
	for journal := range entries.Keys(markKey) {
		var m mark
		_, markErr := entries.Get(markKey+journal, &m)
		p.marks[journal], err = m, errors.Join(err, markErr)
	}
	p.saved = p.head
	return p, err
}

// Awaits returns a repo.Awaited for the relay of any node. A relay that no node has run for abandonedAfter awaits nothing.
func Awaits(dir *repo.Directory) repo.Awaited {
	return func(ctx context.Context, journal *repo.Snapshot) (bool, error) {
		ledger, err := dir.Ledger(ctx, repo.NoTenant)
		if err != nil || dir.Now().Sub(ledger.Entries().Lease(leaseName).Expires) > abandonedAfter {
			return false, err
		}
		var m mark
		_, err = ledger.Entries().Get(markKey+journal.ID(), &m)
		return m.Done < journal.Sequence(), err
	}
}

func (p *progress) save(ctx context.Context, dir *repo.Directory, lease repo.Lease) error {
	if p.head == p.saved && len(p.changed) == 0 {
		return nil
	}
	now, marks := p.head, map[string]mark{} // copies, since the change may outlive this call
	for journal := range p.changed {
		marks[journal] = p.marks[journal]
	}
	err := dir.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error {
		tx.Set(headKey, now)
		for journal, m := range marks {
			if m.At == 0 {
				tx.Delete(markKey + journal)
			} else {
				tx.Set(markKey+journal, m)
			}
		}
		return lease.Check(tx)
	})
	if err == nil {
		p.saved = now
		clear(p.changed)
	}
	return err
}

func (p *progress) set(journal string, m mark) { p.marks[journal], p.changed[journal] = m, true }

func (p *progress) position() watch.Position {
	at := watch.Position{}
	for journal, m := range p.marks {
		at[journal] = m.Done
	}
	return at
}

// pass reports whether the stream has a journal's next event already, and if so moves past it.
func (p *progress) pass(e entry) bool {
	m := p.marks[e.journal]
	if e.Sequence > m.Found || e.Time.After(m.Until) {
		return false
	}
	m.Done = e.Sequence
	p.set(e.journal, m)
	return true
}

// sent accounts for an event that the stream has acknowledged as its next message.
func (p *progress) sent(e entry) {
	p.Seen++
	p.place(e, mark{Done: e.Sequence}, p.Seen)
}

// found accounts for an event that was read back.
func (p *progress) found(e entry, at uint64) {
	m := p.marks[e.journal]
	if m.Found = e.Sequence; e.Time.After(m.Until) {
		m.Until = e.Time
	}
	p.place(e, m, at)
}

func (p *progress) place(e entry, m mark, at uint64) {
	m.At, p.Newest.At, p.Newest.Journal, p.Newest.Sequence = at, at, e.journal, e.Sequence
	p.set(e.journal, m)
}

// forget keeps only the marks of journals whose messages all lay before a sequence number.
// The others are learnt again from the stream.
func (p *progress) forget(created int64, from uint64) {
	p.head = head{Created: created}
	for journal, m := range p.marks {
		if m.At >= from {
			p.set(journal, mark{})
		}
	}
}
