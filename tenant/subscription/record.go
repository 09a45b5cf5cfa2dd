package subscription

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

const recordKey = "subscription/"

// record is a subscription as its tenant's ledger has it. Its position in each
// journal, and each finished delivery, is an entry of its own, so that progress
// writes only what has moved.
type record struct {
	ID      string       `json:"id"`
	Name    string       `json:"name"`
	Owner   string       `json:"owner"`
	Topics  watch.Filter `json:"topics"`
	Created time.Time    `json:"created"`
	// Run is new after each rewind, which voids the cursors and the deliveries under way.
	Run string `json:"run"`
	// Turn is the journal that was served last. Reading starts after it, so that a busy one starves no other.
	Turn         string    `json:"turn,omitempty"`
	Acknowledged time.Time `json:"acknowledged,omitzero"`

	URL string `json:"url,omitempty"`
	// Salt makes the webhook's secret together with the cluster's, so the ledger holds none.
	Salt string `json:"salt,omitempty"`
	// Fence is that of the last lease under which a delivery was recorded.
	Fence      uint64     `json:"fence,omitempty"`
	Deliveries uint64     `json:"deliveries,omitempty"` // the last number given to one
	Retry      *Delivery  `json:"retry,omitempty"`      // the one that all others wait for
	Again      []Delivery `json:"again,omitempty"`      // redeliveries that are asked for
}

func newToken() string { return rand.Text()[:16] }

func (r record) webhook() bool { return r.URL != "" }

func noSubscription(name string) error {
	return repo.Errorf(repo.ErrNotFound, "There is no subscription %.80q. Make one with PUT.", name)
}

func load(es repo.Entries, name string) (rec record, err error) {
	found, err := es.Get(recordKey+name, &rec)
	if !found {
		err = noSubscription(name)
	}
	return rec, err
}

// reload does not take a new subscription under the same name for this one.
func (r record) reload(es repo.Entries) (record, error) {
	now, err := load(es, r.Name)
	if err == nil && now.ID != r.ID {
		err = noSubscription(r.Name)
	}
	return now, err
}

func loadAll(es repo.Entries) (all []record, err error) {
	for name := range es.Keys(recordKey) {
		rec, err := load(es, name)
		if err != nil {
			return nil, err
		}
		all = append(all, rec)
	}
	return all, nil
}

func (r record) positionKey() string { return "position/" + r.ID + "/" }
func (r record) logKey() string      { return "delivery/" + r.ID + "/" }

// position is the last event of a journal that is done with.
func (r record) position(es repo.Entries, journal string) (at uint64) {
	_, _ = es.Get(r.positionKey()+journal, &at) // without one, the journal is read from its start
	return at
}

// advance moves a position, but never back.
func (r record) advance(tx *repo.Tx, journal string, to uint64) {
	if to > r.position(tx.Entries, journal) {
		tx.Set(r.positionKey()+journal, to)
	}
}

// acknowledge is advance for events that the subscriber has taken.
func (r *record) acknowledge(tx *repo.Tx, journal string, to uint64) {
	r.advance(tx, journal, to)
	r.Turn, r.Acknowledged = journal, tx.Now
}

// restart replaces all positions.
func (r *record) restart(tx *repo.Tx, at watch.Position) {
	deleteUnder(tx, r.positionKey())
	for journal, sequence := range at {
		r.advance(tx, journal, sequence)
	}
	r.Run, r.Turn, r.Retry = newToken(), "", nil
}

func deleteUnder(tx *repo.Tx, prefix string) {
	for _, rest := range slices.Collect(tx.Keys(prefix)) {
		tx.Delete(prefix + rest)
	}
}
