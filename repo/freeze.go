package repo

import (
	"context"
	"errors"

	"github.com/cairnrepo/cairn/repo/journal"
)

// frozenKey is the note of a repository that takes no change. Its text is the repository's id, so a copy is not frozen.
const frozenKey = "!frozen"

var errFrozen = Errorf(ErrBusy, "The tenant is read-only while it moves to another cell, and nothing was changed. Keep your work and try again later.")

func frozen(state *journal.State) bool {
	n, found := state.Notes.Get(frozenKey)
	return found && n.Text == state.Identity.ID
}

// Freeze makes a tenant's repositories refuse every change, or take them again. The mark is in
// their journals, so it also stops a save that was let in earlier, however long its node has stalled.
func (d *Directory) Freeze(ctx context.Context, tenant string, on bool) error {
	_, err := d.freeze(ctx, tenant, on)
	return err
}

// freeze returns the repositories as they are once none is left to change.
func (d *Directory) freeze(ctx context.Context, tenant string, on bool) ([]*Snapshot, error) {
	for ctx.Err() == nil {
		residents, err := d.census(ctx, tenant)
		if err != nil {
			return nil, err
		}
		var settled []*Snapshot
		for _, r := range residents {
			s, err := d.surveyed(ctx, r.home)
			if err == nil && frozen(s.state) == on {
				settled = append(settled, s)
			} else if err == nil {
				err = s.repo.submit(ctx, &job{whileFrozen: true, plan: func(t *turn) error {
					if t.setNote(frozenKey, nil); on {
						t.setNote(frozenKey, &journal.Note{Text: t.state.Identity.ID})
					}
					return nil
				}})
			}
			if err == nil {
				continue
			}
			if now, _ := d.locate(ctx, r); now == r.home || !errors.Is(err, ErrNotFound) { // and not just renamed
				return nil, err
			}
		}
		if len(settled) == len(residents) {
			return settled, nil
		}
	}
	return nil, context.Cause(ctx)
}

// surveyed returns a repository with all that stock git has done to it.
func (d *Directory) surveyed(ctx context.Context, home string) (*Snapshot, error) {
	return d.openAt(home, func(r *Repo) (*Snapshot, error) {
		if err := r.submit(ctx, &job{}); err != nil {
			return nil, err
		}
		return r.Latest(), nil
	})
}
