package relay

import (
	"context"
	"errors"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

// Under this key the cluster's ledger has what another cell has sent of a journal that came from there.
const inheritedKey = "relay/inherited/"

type inherited struct {
	mark
	Created int64 `json:"created"` // of the stream
}

// Handover tells one cell's relay what another's has sent of the journals that move to it.
type Handover struct {
	From, To *repo.Directory
	// Patience is how long, in all, the old cell's relay may take to catch up. What it sends later comes twice.
	Patience time.Duration
	// Late is called if that was not enough.
	Late func()
}

// Leave must return before the journals appear in the new cell.
func (h *Handover) Leave(ctx context.Context, journals ...*repo.Snapshot) error {
	const pause = lookEvery / 10
	for {
		ledger, err := h.From.Ledger(ctx, repo.NoTenant)
		if err != nil {
			return err
		}
		p, err := loadProgress(ledger.Entries())
		if err != nil {
			return err
		}
		behind := false
		for _, s := range journals {
			behind = behind || p.marks[s.ID()].Done < s.Sequence()
		}
		if behind && h.Patience > 0 && h.From.Now().Before(ledger.Entries().Lease(leaseName).Expires) {
			if h.Patience -= pause; !repo.Sleep(ctx, pause) {
				return context.Cause(ctx)
			}
			continue
		}
		if p.Created == 0 { // it has never had a stream
			return nil
		} else if behind {
			h.Late()
		}
		return h.To.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error {
			for _, s := range journals {
				tx.Set(inheritedKey+s.ID(), inherited{p.marks[s.ID()], p.Created})
			}
			return nil
		})
	}
}

// dropInherited moves past the events that the stream has from another cell, and returns the rest.
func (t *term) dropInherited(ctx context.Context, queue []entry) ([]entry, error) {
	ledger, err := t.Dir.Ledger(ctx, repo.NoTenant)
	if err != nil {
		return nil, err
	}
	rest := queue[:0]
	for _, e := range queue {
		var sent inherited
		_, getErr := ledger.Entries().Get(inheritedKey+e.journal, &sent)
		if err = errors.Join(err, getErr); sent.Created == t.Created && e.Sequence <= sent.Done {
			m := t.marks[e.journal]
			m.Done, m.At = e.Sequence, max(m.At, sent.At)
			t.set(e.journal, m)
		} else {
			rest = append(rest, e)
		}
	}
	return rest, err
}

// disinherit forgets what another cell has sent of each journal whose last message the stream has lost.
func (t *term) disinherit(ctx context.Context, stream *cluster.Stream) error {
	ledger, err := t.Dir.Ledger(ctx, repo.NoTenant)
	if err != nil {
		return err
	}
	var lost []string
	for journal := range ledger.Entries().Keys(inheritedKey) {
		var sent inherited
		if _, err := ledger.Entries().Get(inheritedKey+journal, &sent); err != nil {
			return err
		}
		kept := sent.At <= stream.Last
		if kept && sent.At >= max(stream.First, 1) {
			last, err := stream.Read(ctx, sent.At, 1)
			if err != nil {
				return err
			}
			kept = last[0] == nil || last[0].Get(journalHeader) == journal
		}
		if !kept {
			lost = append(lost, journal)
		}
	}
	return t.Dir.Transact(ctx, repo.NoTenant, func(tx *repo.Tx) error {
		for _, journal := range lost {
			tx.Delete(inheritedKey + journal)
		}
		return nil
	})
}
