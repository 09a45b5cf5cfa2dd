package topic

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

// Receipt is a published message's place in its tenant's ledger.
type Receipt struct {
	Sequence uint64 `json:"sequence"`
	Epoch    string `json:"epoch"`
}

// Publish checks data against a custom topic's schema, and stores it durably as a message.
func (r *Registry) Publish(ctx context.Context, caller *tenant.Caller, of, name string, data json.RawMessage) (Receipt, error) {
	m, err := enterToChange(ctx, caller, of, name)
	if err != nil {
		return Receipt{}, err
	}
	ledger, err := r.dir.Ledger(ctx, of)
	if err != nil {
		return Receipt{}, err
	}
	checked, dataSchema, err := openToPublish(ledger.Entries(), name, m, r.dir.Now())
	if err != nil {
		return Receipt{}, err
	}
	c, err := r.checker(ctx, dataSchema)
	if err == nil {
		data, err = c.check(ctx, data)
	}
	if err != nil {
		return Receipt{}, err
	}
	var sequence uint64
	err = r.dir.Transact(ctx, of, func(tx *repo.Tx) error {
		known, _, err := openToPublish(tx.Entries, name, m, tx.Now)
		if err == nil && known.Since != checked.Since {
			err = repo.Errorf(repo.ErrConflict, "%s was registered anew meanwhile. Nothing was published; send it again.", name)
		}
		if err == nil {
			sequence = tx.Emit(name, m.name, data)
		}
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{sequence, ledger.Epoch()}, nil
}

func openToPublish(entries repo.Entries, name string, m member, now time.Time) (record, json.RawMessage, error) {
	known, dataSchema, err := open(entries, name, m, now)
	if err == nil && !known.Policy.Publish.admits(m) {
		err = repo.Errorf(tenant.ErrForbidden, "The policy of %s does not let you publish. Ask %s or an admin.", name, known.Owner)
	}
	return known, dataSchema, err
}
