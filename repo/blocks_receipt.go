package repo

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/lfs"
)

// The topics of collecting blocks. The data of each is a Receipt.
const (
	TopicCollectQuarantine = "cairn.job.collect.v1.quarantine"
	TopicCollectRestore    = "cairn.job.collect.v1.restore"
	TopicCollectPurge      = "cairn.job.collect.v1.purge"
)

// The states of a Receipt. In the first three, a node is at work on it.
const (
	stateCollecting  = "collecting"
	statePurging     = "purging"
	stateRestoring   = "restoring"
	stateQuarantined = "quarantined"
	statePurged      = "purged"
	stateRestored    = "restored"
	stateEmpty       = "empty"
	stateFailed      = "failed"
)

const (
	receiptKey = "receipt/"
	// The holder of this lease works on the receipt whose id starts its claim.
	collectLease = "collect"
	// This many are kept beside the open ones. The events of the others stay.
	closedReceipts = 100
)

// Receipt is the account of one collection. It is an entry in the cluster's ledger.
type Receipt struct {
	ID    string `json:"id"`
	State string `json:"state" jsonschema:"collecting, quarantined, purging, purged, restoring, restored, empty or failed"`
	// Domain is the one that was asked for, or empty for all.
	Domain string    `json:"domain,omitempty"`
	Actor  string    `json:"actor"`
	Time   time.Time `json:"time"`
	// Until is the end of the restore window.
	Until time.Time `json:"until"`
	// Domains are those that had packs to spare.
	Domains     []CollectedDomain `json:"domains"`
	Quarantined lfs.Tally         `json:"quarantined"`
	Restored    lfs.Tally         `json:"restored"`
	Deleted     lfs.Tally         `json:"deleted"`
	ClosedBy    string            `json:"closed_by,omitempty"`
	// Error says why the last step did not end.
	Error string `json:"error,omitempty"`
}

// CollectedDomain is a domain's part of a Receipt.
type CollectedDomain struct {
	Name        string    `json:"name"`
	Members     []string  `json:"members"`
	Quarantined lfs.Tally `json:"quarantined"`
}

func (r Receipt) busy() bool {
	return r.State == stateCollecting || r.State == statePurging || r.State == stateRestoring
}

func (r Receipt) open() bool { return r.busy() || r.State == stateQuarantined }

func (r Receipt) freezes(domain string) bool {
	return r.State == stateCollecting && (r.Domain == "" || r.Domain == domain)
}

// fail leaves open a receipt that may have packs in quarantine.
func (r *Receipt) fail(why string) {
	if r.State, r.Error = stateQuarantined, why; len(r.Domains) == 0 {
		r.State = stateFailed
	}
}

// workedOn returns the id of the receipt that a node is at work on, if any.
func (es Entries) workedOn(now time.Time) (id string) {
	if lease := es.Lease(collectLease); lease.held(now) {
		id, _, _ = strings.Cut(lease.Claim, "/")
	}
	return id
}

func (es Entries) receipt(id string, now time.Time) (r Receipt, err error) {
	found, err := es.Get(receiptKey+id, &r)
	if err == nil && !found {
		err = Errorf(ErrNotFound, "There is no receipt %.80q. Choose one that the cluster lists.", id)
	}
	if r.busy() && es.workedOn(now) != id {
		r.fail("The node stopped while it was " + r.State + ". Nothing that a repository needs was lost.")
	}
	return r, err
}

// receipts returns all, the latest first.
func (es Entries) receipts(now time.Time) ([]Receipt, error) {
	all := []Receipt{}
	for id := range es.Keys(receiptKey) {
		r, err := es.receipt(id, now)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	slices.Reverse(all)
	return all, nil
}

func (tx *Tx) dropOldReceipts() error {
	all, err := tx.receipts(tx.Now)
	closed := slices.DeleteFunc(all, Receipt.open)
	for _, r := range closed[min(len(closed), closedReceipts):] {
		tx.Delete(receiptKey + r.ID)
	}
	return err
}

// Receipts lists those that are open and the last closed ones, the latest first.
func (d *Directory) Receipts(ctx context.Context) ([]Receipt, error) {
	s, err := d.Ledger(ctx, NoTenant)
	if err != nil {
		return nil, err
	}
	return s.Entries().receipts(d.Now())
}

// Receipt returns one as it stands now.
func (d *Directory) Receipt(ctx context.Context, id string) (Receipt, error) {
	s, err := d.Ledger(ctx, NoTenant)
	if err != nil {
		return Receipt{}, err
	}
	return s.Entries().receipt(id, d.Now())
}

// collecting returns the receipt that a node is at work on, or the zero Receipt.
func (d *Directory) collecting(ctx context.Context) (Receipt, error) {
	s, err := d.Ledger(ctx, NoTenant)
	if err != nil {
		return Receipt{}, err
	}
	if id := s.Entries().workedOn(d.Now()); id != "" {
		return s.Entries().receipt(id, d.Now())
	}
	return Receipt{}, nil
}
