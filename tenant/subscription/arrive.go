package subscription

import (
	"cmp"
	"context"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Arrive takes in the subscriptions of a tenant whose ledger has come from another cluster, and
// gives their owners their names here. It returns the webhooks, whose secrets are other ones now.
func Arrive(ctx context.Context, dir *repo.Directory, of string, renamed map[string]string) (webhooks []string, err error) {
	err = dir.Transact(ctx, of, func(tx *repo.Tx) error {
		webhooks = nil
		for _, name := range slices.Collect(tx.Keys(recordKey)) {
			var rec record
			if _, err := tx.Get(recordKey+name, &rec); err != nil {
				return err
			}
			rec.Owner = cmp.Or(renamed[rec.Owner], rec.Owner)
			if tx.Set(recordKey+name, rec); rec.webhook() {
				webhooks = append(webhooks, name)
			}
		}
		return nil
	})
	if err != nil || len(webhooks) == 0 {
		return nil, err
	}
	return webhooks, (&Service{cfg: Config{Dir: dir}}).enlist(ctx, of)
}
