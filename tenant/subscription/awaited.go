package subscription

import (
	"context"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Awaits is a repo.Awaited. A stopped subscription counts too, since it may be taken over.
func (s *Service) Awaits(ctx context.Context, journal *repo.Snapshot) (bool, error) {
	ledger, err := s.cfg.Dir.Ledger(ctx, journal.Origin().Tenant)
	if err != nil {
		return false, err
	}
	all, err := loadAll(ledger.Entries())
	for _, rec := range all {
		for at := rec.position(ledger.Entries(), journal.ID()); at < journal.Sequence(); {
			events, err := s.pages.events(journal, at)
			if err != nil || slices.ContainsFunc(events, func(e repo.Event) bool { return rec.Topics.Match(e.Topic) }) {
				return true, err
			}
			at += uint64(len(events))
		}
	}
	return false, err
}
