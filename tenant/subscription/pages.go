package subscription

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo"
)

const (
	keptPages = 8
	pageLife  = 30 * time.Second
	// A page that is shorter than this is cheap to read again.
	longPage = 200
)

// pages remembers the last long page that was read of a few journals. A journal
// decodes thousands of events at once, and a subscriber takes them in many pulls.
type pages struct {
	kept   *lru.Cache[string, []repo.Event]
	expiry *time.Timer
}

func newPages() *pages {
	kept, _ := lru.New[string, []repo.Event](keptPages) // it fails only for a size of 0
	return &pages{kept, time.AfterFunc(pageLife, kept.Purge)}
}

// events is Snapshot.Events, for a sequence number that lies before the snapshot's, and ends with the snapshot.
func (p *pages) events(journal *repo.Snapshot, after uint64) (events []repo.Event, err error) {
	key := journal.ID() + journal.Epoch()
	if page, ok := p.kept.Get(key); ok && page[0].Sequence <= after+1 && after < page[len(page)-1].Sequence {
		events = page[after+1-page[0].Sequence:]
	} else if events, err = journal.Events(after); len(events) > longPage {
		p.kept.Add(key, events)
		p.expiry.Reset(pageLife)
	}
	return events[:min(uint64(len(events)), journal.Sequence()-after)], err
}
